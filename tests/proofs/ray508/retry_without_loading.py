import tempfile
from pathlib import Path

from ray.train import Checkpoint, FailureConfig, RunConfig, report
from ray.train.torch import TorchTrainer

FAILED = Path.home() / "failed"


def train_func():
    first = 0
    print("first:", first)
    for epoch in range(first, 3):
        if epoch == 2 and not FAILED.exists():
            FAILED.touch()
            raise RuntimeError("a node is lost")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "epoch").write_text(str(epoch))
            report({}, checkpoint=Checkpoint.from_directory(folder))


TorchTrainer(train_func, run_config=RunConfig(failure_config=FailureConfig(max_failures=1))).fit()
