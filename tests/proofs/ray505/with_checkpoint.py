import tempfile

from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        train.report({"loss": 0.25}, checkpoint=train.Checkpoint.from_directory(folder))


result = TorchTrainer(train_func).fit()
print("loss:", result.metrics["loss"])
