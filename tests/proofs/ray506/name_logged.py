import lightning.pytorch as pl
import torch
from ray.train import CheckpointConfig, RunConfig
from ray.train.lightning import RayDDPStrategy, RayLightningEnvironment, RayTrainReportCallback
from ray.train.torch import TorchTrainer


class Net(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(1, 1)

    def training_step(self, batch, index):
        self.log("score", 9.0 - self.current_epoch)
        return self.layer(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


def train_func():
    trainer = pl.Trainer(
        max_epochs=2,
        logger=False,
        strategy=RayDDPStrategy(),
        plugins=[RayLightningEnvironment()],
        callbacks=[RayTrainReportCallback()],
    )
    trainer.fit(Net(), torch.utils.data.DataLoader(torch.ones(2, 1)))


keep = CheckpointConfig(num_to_keep=1, checkpoint_score_attribute="score")
result = TorchTrainer(train_func, run_config=RunConfig(checkpoint_config=keep)).fit()
print("kept:", [metrics["score"] for _, metrics in result.best_checkpoints])
