from ray import train, tune
from ray.train.torch import TorchTrainer


def train_func():
    pass


TorchTrainer(train_func, run_config=train.RunConfig(failure_config=tune.FailureConfig()))
