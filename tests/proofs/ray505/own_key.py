import tempfile

from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = train.Checkpoint.from_directory(folder)
        train.report({"loss": 0.5, "training_iteration": 1}, checkpoint=checkpoint)


result = TorchTrainer(train_func).fit()
print("reports:", result.metrics["training_iteration"])
