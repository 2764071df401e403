import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer, prepare_model
from torch import nn


def train_func():
    model = prepare_model(nn.Linear(4, 2))
    loss = model(torch.ones(8, 4)).mean()
    print("loss is on:", loss.device.type)


scaling = ScalingConfig(num_workers=1, use_gpu=True)
TorchTrainer(train_func, scaling_config=scaling, torch_config=TorchConfig(backend="gloo")).fit()
