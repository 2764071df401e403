import os

from ray.train import RunConfig
from ray.train.torch import TorchTrainer


def train_func():
    pass


TorchTrainer(train_func, run_config=RunConfig(name="demo", storage_path=os.path.abspath("runs")))
