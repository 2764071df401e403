import lightning.pytorch as pl
import torch
from ray.train import ScalingConfig
from ray.train.lightning import RayDDPStrategy, RayLightningEnvironment
from ray.train.torch import TorchTrainer
from torch.optim.lr_scheduler import ReduceLROnPlateau
from torch.utils.data import DataLoader


class Rising(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def training_step(self, batch, index):
        return -self.weight

    def validation_step(self, target, index):
        self.log("loss", (self.weight - target).square().sum())

    def configure_optimizers(self):
        optimizer = torch.optim.SGD(self.parameters(), lr=0.5)
        scheduler = ReduceLROnPlateau(optimizer, patience=0)
        return {"optimizer": optimizer, "lr_scheduler": scheduler, "monitor": "loss"}


def train_func():
    model = Rising()
    trainer = pl.Trainer(
        max_epochs=4,
        strategy=RayDDPStrategy(),
        plugins=[RayLightningEnvironment()],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
    )
    trainer.fit(model, DataLoader(torch.ones(2)), DataLoader(torch.tensor([9.0, -1.0])))
    print("weight:", model.weight.item())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
