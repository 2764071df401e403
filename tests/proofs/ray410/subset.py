import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader, Subset


def train_func():
    loader = DataLoader(Subset(torch.arange(8), range(4)), shuffle=True)
    for row in prepare_data_loader(loader):
        print("row:", row.item())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
