import lightning.pytorch as pl
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.utils.data import DataLoader

from net import Net


def train_func():
    rows = torch.arange(8)
    trainer = pl.Trainer(
        max_epochs=1,
        strategy="ddp_spawn",
        devices=2,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
    )
    trainer.fit(Net(), DataLoader(rows))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
