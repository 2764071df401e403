import lightning.pytorch as pl
import torch
from ray.train.lightning import RayTrainReportCallback
from ray.train.torch import TorchTrainer


class Net(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(1, 1)

    def training_step(self, rows):
        return self.layer(rows).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


def train_func():
    trainer = pl.Trainer(max_epochs=1, accelerator="cpu", callbacks=[RayTrainReportCallback()])
    trainer.fit(Net(), torch.utils.data.DataLoader(torch.ones(2, 1)))


with TorchTrainer(train_func).fit().checkpoint.as_directory() as saved:
    Net.load_from_checkpoint(f"{saved}/checkpoint.ckpt")
