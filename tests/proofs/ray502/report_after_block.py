import os
import tempfile
from pathlib import Path

from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "state.txt").write_text("weights")
        checkpoint = train.Checkpoint.from_directory(folder)
    train.report({}, checkpoint=checkpoint)


result = TorchTrainer(train_func).fit()
print("files:", os.listdir(result.checkpoint.path))
