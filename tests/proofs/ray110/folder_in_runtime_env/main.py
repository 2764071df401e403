import os
import sys

import ray
from ray.train.torch import TorchTrainer

VENDOR = os.path.join(os.path.dirname(os.path.abspath(__file__)), "vendor")
sys.path.append(VENDOR)
from layers import width


def train_func():
    print("width:", width())


folders = os.pathsep.join([VENDOR, os.environ.get("PYTHONPATH", "")])
ray.init(runtime_env={"env_vars": {"PYTHONPATH": folders}})
TorchTrainer(train_func).fit()
