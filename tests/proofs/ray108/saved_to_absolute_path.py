import os
from pathlib import Path

import torch
from ray.train.torch import TorchTrainer


def train_func(config):
    torch.save(torch.nn.Linear(4, 1).state_dict(), config["file"])


result = TorchTrainer(train_func, train_loop_config={"file": os.path.abspath("final.pt")}).fit()
print("kept:", any([*Path(".").glob("final.pt"), *Path(result.path).rglob("final.pt")]))
