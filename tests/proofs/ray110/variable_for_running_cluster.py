import os

import ray
from ray.train.torch import TorchTrainer


def train_func():
    print("width:", os.environ.get("WIDTH", "8"))


os.environ["WIDTH"] = "64"
ray.init(address="auto")
TorchTrainer(train_func).fit()
