from place import DEVICE
from ray.train.torch import TorchTrainer


def train_func():
    print(DEVICE)


TorchTrainer(train_func).fit()
