import os
import tempfile
from pathlib import Path

from pyarrow import fs
from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "state.txt").write_text("0")
        train.report({}, checkpoint=train.Checkpoint.from_directory(folder))


# To Ray, any file system but LocalFileSystem itself is remote.
bucket = fs.SubTreeFileSystem(tempfile.mkdtemp(), fs.LocalFileSystem())
storage = train.RunConfig(storage_path="runs", storage_filesystem=bucket)
result = TorchTrainer(train_func, run_config=storage).fit()
with result.checkpoint.as_directory() as folder:
    print("downloaded")
print("files:", os.listdir(folder))
