"""Trains a small regression model on several GPUs. Its mistakes are there on purpose."""

import tempfile

import ray.train
import torch
from ray.train import Checkpoint, ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader, prepare_model
from torch.utils.data import DataLoader, TensorDataset

from settings import Settings

feature_scale = torch.linspace(0.5, 2.0, 8).cuda()


def train_func(config):
    rank = ray.train.get_context().get_world_rank()
    model = prepare_model(torch.nn.Linear(8, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=config["lr"])
    features = torch.arange(2048.0).reshape(256, 8) / 2048
    dataset = TensorDataset(features, features.sum(dim=1, keepdim=True))
    loader = prepare_data_loader(DataLoader(dataset, batch_size=32))

    for epoch in range(config["epochs"]):
        for inputs, targets in loader:
            loss = torch.nn.functional.mse_loss(model(inputs * feature_scale), targets)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

        metrics = {"epoch": epoch, "loss": loss.item()}
        if rank == 0:
            with tempfile.TemporaryDirectory() as folder:
                torch.save(model.module.state_dict(), f"{folder}/model.pt")
                ray.train.report(metrics, Checkpoint.from_directory(folder))


if __name__ == "__main__":
    settings = Settings()
    scaling = ScalingConfig(num_workers=2, use_gpu=True, resources_per_worker={"GPU": 2})
    config = {"lr": settings.optimizer.lr, "epochs": settings.epochs}
    TorchTrainer(train_func, train_loop_config=config, scaling_config=scaling).fit()
