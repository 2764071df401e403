import lightning
import torch
from ray.train import ScalingConfig
from ray.train.lightning import RayDDPStrategy, RayLightningEnvironment, prepare_trainer
from ray.train.torch import TorchTrainer, get_device


class Net(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(4, 1)

    def training_step(self, batch):
        return self.layer(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


def train_func():
    print("given:", get_device())
    trainer = lightning.Trainer(
        accelerator="cpu",
        strategy=RayDDPStrategy(),
        plugins=[RayLightningEnvironment()],
        max_steps=1,
        barebones=True,
    )
    prepare_trainer(trainer).fit(Net(), torch.utils.data.DataLoader(torch.eye(4)))


TorchTrainer(train_func, scaling_config=ScalingConfig(use_gpu=True)).fit()
