import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer, get_device, prepare_model
from torch import nn


def train_func():
    model = prepare_model(nn.Linear(4, 2))
    inputs, total = torch.ones(8, 4, device=get_device()), torch.zeros(8, 2)
    total += model(inputs)
    print("loss is on:", total.device.type)


scaling = ScalingConfig(num_workers=1, use_gpu=True)
TorchTrainer(train_func, scaling_config=scaling, torch_config=TorchConfig(backend="gloo")).fit()
