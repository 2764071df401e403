import tempfile
import time
from pathlib import Path

from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    rank = train.get_context().get_world_rank()
    with tempfile.TemporaryDirectory() as folder:
        time.sleep(2 * rank)
        Path(folder, "rank.txt").write_text(str(rank))
        checkpoint = train.Checkpoint.from_directory(folder) if rank == 0 else None
        train.report({}, checkpoint=checkpoint)


result = TorchTrainer(train_func, scaling_config=train.ScalingConfig(num_workers=2)).fit()
print("saved by:", Path(result.checkpoint.path, "rank.txt").read_text())
