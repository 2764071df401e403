import tempfile

import torch
from ray import train
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(2, 1))
    with tempfile.TemporaryDirectory() as folder:
        torch.save(model.state_dict(), f"{folder}/model.pt")
        checkpoint = train.Checkpoint.from_directory(folder)
        is_first = train.get_context().get_world_rank() == 0
        train.report({}, checkpoint=checkpoint if is_first else None)


result = TorchTrainer(train_func, scaling_config=train.ScalingConfig(num_workers=2)).fit()
torch.nn.Linear(2, 1).load_state_dict(torch.load(f"{result.checkpoint.path}/model.pt"))
