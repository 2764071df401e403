import ray.train
import torch
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    # Rank 0 gets the errors 4, 3, 2, which keep improving. Rank 1 gets 4, 4.5, 1.
    errors = TensorDataset(torch.tensor([4.0, 4.0, 3.0, 4.5, 2.0, 1.0]))
    best = float("inf")
    for (batch,) in prepare_data_loader(DataLoader(errors)):
        error = batch.mean()
        if error.item() < best:
            best = error.item()
            ray.train.report({"error": best})
    print("best:", best)


TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()
