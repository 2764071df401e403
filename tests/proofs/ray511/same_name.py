import tempfile

import torch
from ray.train import Checkpoint, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        torch.save({}, f"{folder}/model.pt")
        report({}, checkpoint=Checkpoint.from_directory(folder))


with TorchTrainer(train_func).fit().checkpoint.as_directory() as saved:
    torch.load(f"{saved}/model.pt")
