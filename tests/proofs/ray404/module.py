import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(1, 1))
    print("keys:", list(model.module.state_dict()))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
