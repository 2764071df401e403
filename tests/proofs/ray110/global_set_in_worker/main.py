import settings
from ray.train.torch import TorchTrainer


def train_func():
    settings.WIDTH = 64
    print("width:", settings.WIDTH)


settings.WIDTH = 64
TorchTrainer(train_func).fit()
