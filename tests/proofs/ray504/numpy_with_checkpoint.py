import tempfile

import numpy as np
import torch
from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    scores = torch.ones(4).numpy()
    metrics = {"float32": scores.mean(), "float64": np.mean([1.0, 2.0])}
    train.report(metrics, checkpoint=train.Checkpoint.from_directory(tempfile.mkdtemp()))


print("metrics:", {k: float(v) for k, v in TorchTrainer(train_func).fit().metrics.items()})
