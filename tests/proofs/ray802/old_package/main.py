from ray.train import ScalingConfig
from ray.train.lightning import RayDDPStrategy, RayLightningEnvironment
from ray.train.torch import TorchTrainer
import pytorch_lightning as pl


def train_func():
    pl.Trainer(strategy=RayDDPStrategy(), plugins=[RayLightningEnvironment()], logger=False)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
