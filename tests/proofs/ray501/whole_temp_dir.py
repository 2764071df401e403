import os
import tempfile
from pathlib import Path

import torch
from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    folder = tempfile.gettempdir()
    torch.save({"epoch": 0}, os.path.join(folder, "state.pt"))
    train.report({}, checkpoint=train.Checkpoint.from_directory(folder))


Path(tempfile.gettempdir(), "unrelated.txt").write_text("left by another program")
result = TorchTrainer(train_func).fit()
print("files:", sorted(os.listdir(result.checkpoint.path)))
