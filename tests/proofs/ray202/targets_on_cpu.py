import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer, get_device, prepare_model
from torch import nn


def train_func():
    model = prepare_model(nn.Linear(4, 2))
    inputs, targets = torch.ones(8, 4, device=get_device()), torch.ones(8, 2)
    loss = (model(inputs) - targets).abs().mean()
    print("loss is on:", loss.device.type)


scaling = ScalingConfig(num_workers=1, use_gpu=True)
TorchTrainer(train_func, scaling_config=scaling, torch_config=TorchConfig(backend="gloo")).fit()
