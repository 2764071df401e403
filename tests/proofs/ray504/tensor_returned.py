import torch
from ray.train.torch import TorchTrainer


def train_func():
    return {"loss": torch.ones(4).mean()}


TorchTrainer(train_func).fit()
