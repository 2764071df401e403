import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(1, 1))
    print("device:", repr(model.device.type))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
