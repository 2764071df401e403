import tempfile

import ray
from ray.train import Checkpoint, report
from ray.train.torch import TorchTrainer


def train_func():
    losses = [0.25]
    print("worker has:", losses)
    with tempfile.TemporaryDirectory() as folder:
        report({"losses": losses}, checkpoint=Checkpoint.from_directory(folder))


result = TorchTrainer(train_func).fit()
print("driver has:", result.metrics["losses"])
