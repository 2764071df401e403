import os
import sys

import ray
from ray.train.torch import TorchTrainer

VENDOR = os.path.join(os.path.dirname(os.path.abspath(__file__)), "vendor")
sys.path.append(VENDOR)
from layers import width


def train_func():
    print("width:", width())


ray.init()
TorchTrainer(train_func).fit()
