import tempfile

import torch
from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    loss = torch.ones(4).mean()
    train.report({"loss": loss})
    train.report({"loss": loss}, checkpoint=train.Checkpoint.from_directory(tempfile.mkdtemp()))


TorchTrainer(train_func, scaling_config=train.ScalingConfig(num_workers=1)).fit()
