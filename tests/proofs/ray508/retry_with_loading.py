import tempfile
from pathlib import Path

from ray.train import Checkpoint, FailureConfig, RunConfig, get_checkpoint, report
from ray.train.torch import TorchTrainer

FAILED = Path.home() / "failed"


def train_func():
    latest = get_checkpoint()
    first = int(Path(latest.path, "epoch").read_text()) + 1 if latest else 0
    print("first:", first)
    for epoch in range(first, 3):
        if epoch == 2 and not FAILED.exists():
            FAILED.touch()
            raise RuntimeError("a node is lost")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "epoch").write_text(str(epoch))
            report({}, checkpoint=Checkpoint.from_directory(folder))


TorchTrainer(train_func, run_config=RunConfig(failure_config=FailureConfig(max_failures=1))).fit()
