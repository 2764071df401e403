import tempfile

from ray.air import ScalingConfig, session
from ray.train import Checkpoint
from ray.train.torch import TorchTrainer


def train_func():
    session.report({"loss": 0.5}, checkpoint=Checkpoint.from_directory(tempfile.mkdtemp()))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
