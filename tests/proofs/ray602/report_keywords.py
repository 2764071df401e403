from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    train.report(loss=0.25)


TorchTrainer(train_func).fit()
