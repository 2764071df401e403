import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader, SubsetRandomSampler


def train_func():
    loader = DataLoader(torch.arange(8), sampler=SubsetRandomSampler(range(4)))
    for row in prepare_data_loader(loader):
        print("row:", row.item())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
