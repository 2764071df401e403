from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    pass


TorchTrainer(train_func, run_config=train.RunConfig(storage_path="./results")).fit()
