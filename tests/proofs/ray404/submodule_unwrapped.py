import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = torch.nn.Linear(3, 1)


def train_func():
    model = prepare_model(Net())
    print("size:", model.module.encoder.in_features)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
