import tempfile

from ray.train import Checkpoint, RunConfig, ScalingConfig, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        report({}, checkpoint=Checkpoint.from_directory(folder))


spread = ScalingConfig(num_workers=2, placement_strategy="STRICT_SPREAD")
TorchTrainer(
    train_func, scaling_config=spread, run_config=RunConfig(storage_path="/mnt/runs")
).fit()
