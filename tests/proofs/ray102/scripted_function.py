import torch
from ray.train.torch import TorchTrainer


@torch.jit.script
def double(x):
    return x * 2


def train_func():
    print(double(torch.ones(1)))


TorchTrainer(train_func).fit()
