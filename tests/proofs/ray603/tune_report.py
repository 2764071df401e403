import tempfile

from ray import tune
from ray.train import Checkpoint
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        tune.report({"loss": 0.25}, checkpoint=Checkpoint.from_directory(folder))


print("metrics:", TorchTrainer(train_func).fit().metrics)
