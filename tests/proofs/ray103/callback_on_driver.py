from ray.train.lightning import RayTrainReportCallback
from ray.train.torch import TorchTrainer


def train_func():
    pass


TorchTrainer(train_func).fit()
RayTrainReportCallback()
