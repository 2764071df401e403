from ray.train import get_all_reported_checkpoints
from ray.train.torch import TorchTrainer


def train_func():
    pass


TorchTrainer(train_func).fit()
get_all_reported_checkpoints()
