import os
from pathlib import Path

import ray
from ray.train.torch import TorchTrainer


def train_func(config):
    with open(config["labels"]) as file:
        print("labels:", file.read())


os.environ["RAY_CHDIR_TO_TRIAL_DIR"] = "0"
Path("labels.txt").write_text("3")
ray.init(runtime_env={"working_dir": "."})
TorchTrainer(train_func, train_loop_config={"labels": "labels.txt"}).fit()
