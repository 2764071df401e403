import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.utils.data import random_split


def train_func():
    torch.manual_seed(0)
    train, validation = random_split(range(100), [80, 20])
    print("split:", (list(train), list(validation)))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
