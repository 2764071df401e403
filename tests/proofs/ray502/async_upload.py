import os
import shutil
import tempfile
import time
from pathlib import Path

from ray import train
from ray.train.torch import TorchTrainer


def slow_upload(checkpoint, name):
    time.sleep(1)  # Settles the race, as a large checkpoint would.
    target = train.get_context().get_storage().build_checkpoint_path_from_name(name)
    return train.Checkpoint(shutil.copytree(checkpoint.path, target))


def train_func():
    with tempfile.TemporaryDirectory(prefix="block-") as folder:
        Path(folder, "state.txt").write_text("weights")
        train.report(
            {},
            checkpoint=train.Checkpoint.from_directory(folder),
            checkpoint_upload_mode=train.CheckpointUploadMode.ASYNC,
            checkpoint_upload_fn=slow_upload,
        )


result = TorchTrainer(train_func).fit()
print("files:", os.listdir(result.checkpoint.path))
