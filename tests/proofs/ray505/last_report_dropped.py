import tempfile

from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = train.Checkpoint.from_directory(folder)
        train.report({"loss": 0.5}, checkpoint=checkpoint)
        train.report({"loss": 0.25, "accuracy": 0.9})


result = TorchTrainer(train_func).fit()
print("loss:", result.metrics["loss"])
