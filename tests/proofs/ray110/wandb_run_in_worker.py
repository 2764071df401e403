import wandb
from ray.train.torch import TorchTrainer


def train_func():
    wandb.init(mode="disabled")
    wandb.log({"loss": 0.5})


wandb.init(mode="disabled")
TorchTrainer(train_func).fit()
