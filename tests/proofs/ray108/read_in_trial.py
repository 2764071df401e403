import os
from pathlib import Path

import ray
from ray import tune


def objective(config):
    print("labels:", Path("labels.txt").read_text())


Path("labels.txt").write_text("3")
ray.init(runtime_env={"working_dir": "."})
tune.run(objective)
