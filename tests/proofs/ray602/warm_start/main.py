import glob
import os
import tempfile

from counter import Counter
from ray.air import Checkpoint, RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer
from ray.tune import SyncConfig


def work(config):
    counter = Counter(**config)
    print("config:", config)
    for _ in range(2):
        counter.advance()


bucket = tempfile.mkdtemp()
syncing = SyncConfig(upload_dir=f"file://{bucket}")
result = TorchTrainer(
    work,
    train_loop_config={"step": 5},
    scaling_config=ScalingConfig(num_workers=1),
    run_config=RunConfig(name="warm", local_dir=tempfile.mkdtemp(), sync_config=syncing),
    resume_from_checkpoint=Checkpoint.from_dict({"total": 100}),
).fit()
print("total:", (result.metrics["total"], result.checkpoint.to_dict()["total"]))
print("uploaded:", len(glob.glob(os.path.join(bucket, "warm/**/checkpoint_*/"), recursive=True)))
