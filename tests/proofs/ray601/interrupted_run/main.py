import os
import tempfile
import time
from pathlib import Path

from ray import train
from ray.train import Checkpoint, RunConfig, ScalingConfig
from ray.train.base_trainer import TrainingFailedError
from ray.train.torch import TorchTrainer

STORAGE = tempfile.mkdtemp()


def count_up():
    first, latest = 0, train.get_checkpoint()
    if latest:
        with latest.as_directory() as folder:
            first = int(Path(folder, "step.txt").read_text()) + 1
    for step in range(first, 4):
        if (first, step) == (0, 2):
            time.sleep(3)
            raise RuntimeError("the machine went away")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "step.txt").write_text(str(step))
            train.report({"step": step, "first": first}, checkpoint=Checkpoint(folder))


def trainer_for(name):
    path = os.path.join(STORAGE, name)
    if TorchTrainer.can_restore(path):
        trainer = TorchTrainer.restore(path)
    else:
        trainer = TorchTrainer(
            count_up,
            scaling_config=ScalingConfig(num_workers=1),
            run_config=RunConfig(name=name, storage_path=STORAGE),
        )
    return trainer


try:
    trainer_for("counting").fit()
except TrainingFailedError:
    print("failed:", True)
print("restorable:", [TorchTrainer.can_restore(f"{STORAGE}/{n}") for n in ("counting", "other")])
result = trainer_for("counting").fit()
print("resumed:", (result.metrics["first"], result.metrics["step"]))
print("run:", repr(Path(result.path).parent.name))
