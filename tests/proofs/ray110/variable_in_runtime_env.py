import os

import ray
from ray.train.torch import TorchTrainer


def train_func():
    print("width:", os.environ.get("WIDTH", "8"))


ray.init(runtime_env={"env_vars": {"WIDTH": "64"}})
TorchTrainer(train_func).fit()
