import os
import tempfile
from pathlib import Path

from ray.train import Checkpoint
from ray.train.torch import TorchTrainer


def first_state():
    with tempfile.TemporaryDirectory(prefix="block-") as folder:
        Path(folder, "state.txt").write_text("0")
        return Checkpoint.from_directory(folder)


def train_func(config):
    with config["start"].as_directory() as folder:
        print("files:", os.listdir(folder))


TorchTrainer(train_func, train_loop_config={"start": first_state()}).fit()
