import os
from pathlib import Path

from ray.train.torch import TorchTrainer


def train_func(config):
    with open(config["labels"]) as file:
        print("labels:", file.read())


Path("labels.txt").write_text("3")
TorchTrainer(train_func, train_loop_config={"labels": "labels.txt"}).fit()
