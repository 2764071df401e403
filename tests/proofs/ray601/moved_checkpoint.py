import os
import tempfile
from pathlib import Path

from ray.air import Checkpoint

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "model.txt").touch()
    print("files:", os.listdir(Checkpoint.from_directory(folder).to_directory()))
