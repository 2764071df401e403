import tempfile
from pathlib import Path

from ray.train import Checkpoint, get_checkpoint
from ray.train.torch import TorchTrainer


def train_func(config):
    latest = get_checkpoint() or config["resume_from_checkpoint"]
    print("first:", int(Path(latest.path, "epoch").read_text()) + 1 if latest else 0)


folder = tempfile.mkdtemp()
Path(folder, "epoch").write_text("4")
TorchTrainer(train_func, train_loop_config={"resume_from_checkpoint": Checkpoint(folder)}).fit()
