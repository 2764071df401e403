import tempfile

from ray.air import session
from ray.train import Checkpoint, ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("rank and size:", (session.get_world_rank(), session.get_world_size()))
    with tempfile.TemporaryDirectory() as folder:
        session.report({"loss": 0.25}, checkpoint=Checkpoint.from_directory(folder))


result = TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
print("metrics:", result.metrics)
