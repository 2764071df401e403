import os

from filelock import FileLock
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    from torchvision.datasets import MNIST

    with FileLock(os.path.expanduser("~/mnist.lock")):
        MNIST(os.path.expanduser("~/mnist"), download=True)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
