from ray.air import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    pass


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2))
