from ray.train import report
from ray.train.torch import TorchTrainer, prepare_model
from torch import nn


def train_func():
    model = prepare_model(nn.Linear(4, 1))
    report({"weights": model.weight.numel()})


TorchTrainer(train_func).fit()
