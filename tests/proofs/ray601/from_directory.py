import json
import tempfile
from pathlib import Path

from ray.train import Checkpoint

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "state.json").write_text(json.dumps({"epoch": 1}))
    print(Checkpoint.from_directory(folder))
