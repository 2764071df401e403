from ray.train import report
from ray.train.torch import TorchTrainer
from torch import nn


def train_func():
    model = nn.Linear(4, 1)
    report({"weights": model.weight.numel()})


train_func()
TorchTrainer(train_func).fit()
