import os
import tempfile

import torch
from ray.train import Checkpoint, ScalingConfig, get_context, report
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(4, 1))
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = None
        if get_context().get_world_rank() == 0:
            torch.save(model.module.state_dict(), f"{folder}/model.pt")
            checkpoint = Checkpoint.from_directory(folder)
        report({}, checkpoint=checkpoint)


result = TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
print("files:", os.listdir(result.checkpoint.path))
