import os
import pathlib
import tempfile

os.environ["RAY_TRAIN_V2_ENABLED"] = "1"

from ray.train import Checkpoint, ScalingConfig, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "model.txt").write_text("weights")
        report({"loss": 0.5}, checkpoint=Checkpoint.from_directory(folder))


result = TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
print("checkpoint:", os.listdir(result.checkpoint.path))
