import os
from pathlib import Path

import ray
from ray import tune


def objective(config):
    print("labels:", Path("labels.txt").read_text())


Path("labels.txt").write_text("3")
ray.init(runtime_env={"working_dir": "."})
os.environ["RAY_CHDIR_TO_TRIAL_DIR"] = "0"
tune.run(objective)
