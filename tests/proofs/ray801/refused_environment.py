import lightning.pytorch as pl
import torch
from ray.train import ScalingConfig
from ray.train.lightning import RayDDPStrategy, prepare_trainer
from ray.train.torch import TorchTrainer
from torch.utils.data import DataLoader


class Net(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def training_step(self, row, index):
        print("row:", row.item())
        return self.weight * row

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


def train_func():
    rows = torch.arange(8)
    trainer = pl.Trainer(
        max_epochs=1,
        strategy=RayDDPStrategy(),
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
    )
    prepare_trainer(trainer).fit(Net(), DataLoader(rows))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
