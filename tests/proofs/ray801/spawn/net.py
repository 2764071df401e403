import lightning.pytorch as pl
import torch


class Net(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def training_step(self, row, index):
        print("row:", row.item())
        return self.weight * row

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)
