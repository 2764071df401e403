import os
import tempfile

import lightning.pytorch as pl
import torch
from ray.train import ScalingConfig
from ray.train.lightning import RayDDPStrategy, RayLightningEnvironment, prepare_trainer
from ray.train.torch import TorchConfig, TorchTrainer


class Regressor(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(4, 1)

    def training_step(self, batch, batch_idx):
        return self.layer(batch).square().mean()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


def train_func():
    trainer = pl.Trainer(
        max_epochs=1,
        accelerator="cpu",
        strategy=RayDDPStrategy(),
        plugins=[RayLightningEnvironment()],
        barebones=True,
    )
    trainer = prepare_trainer(trainer)
    trainer.fit(Regressor(), torch.utils.data.DataLoader(torch.ones(8, 4), batch_size=4))

    path = os.path.join(tempfile.mkdtemp(), "last.ckpt")
    if trainer.is_global_zero:
        trainer.save_checkpoint(path)
    print("saved:", (trainer.global_rank, os.path.exists(path)))


TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=2),
    torch_config=TorchConfig(timeout_s=10),
).fit()
