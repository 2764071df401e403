import os
import tempfile

import torch
from ray.train import Checkpoint, ScalingConfig, report
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(4, 1))
    with tempfile.TemporaryDirectory() as folder:
        torch.save(model.module.state_dict(), f"{folder}/model.pt")
        report({}, checkpoint=Checkpoint.from_directory(folder))


result = TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
print("files:", os.listdir(result.checkpoint.path))
