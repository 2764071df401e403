import torch
from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    train.report({"loss": torch.ones(4).mean()})


TorchTrainer(train_func).fit()
