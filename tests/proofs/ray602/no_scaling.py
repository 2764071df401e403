import ray.train
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


TorchTrainer(train_func).fit()
