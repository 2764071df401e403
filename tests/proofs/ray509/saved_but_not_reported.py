import tempfile

import torch
from ray.train import report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        torch.save({}, f"{folder}/model.pt")
        report({"loss": 0.25})


TorchTrainer(train_func).fit().checkpoint.to_directory()
