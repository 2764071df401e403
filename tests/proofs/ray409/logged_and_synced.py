import lightning.pytorch as pl
import torch
from ray.train import CheckpointConfig, RunConfig, ScalingConfig
from ray.train.lightning import RayDDPStrategy, RayLightningEnvironment, RayTrainReportCallback
from ray.train.torch import TorchTrainer
from torch.utils.data import DataLoader


class Rising(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def training_step(self, batch, index):
        return -self.weight

    def validation_step(self, target, index):
        self.log("loss", (target - self.current_epoch).square().sum(), sync_dist=True)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.5)


def train_func():
    model = Rising()
    trainer = pl.Trainer(
        max_epochs=4,
        callbacks=[RayTrainReportCallback()],
        strategy=RayDDPStrategy(),
        plugins=[RayLightningEnvironment()],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
    )
    trainer.fit(model, DataLoader(torch.ones(2)), DataLoader(torch.tensor([3.0, -1.0])))


keep_best = CheckpointConfig(
    num_to_keep=1, checkpoint_score_attribute="loss", checkpoint_score_order="min"
)
result = TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=2),
    run_config=RunConfig(checkpoint_config=keep_best),
).fit()
print("best epoch:", min(result.best_checkpoints, key=lambda kept: kept[1]["loss"])[1]["epoch"])
