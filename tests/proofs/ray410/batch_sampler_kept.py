import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import BatchSampler, DataLoader, DistributedSampler


def train_func():
    rows = torch.arange(8)
    loader = DataLoader(rows, batch_sampler=BatchSampler(DistributedSampler(rows), 2, False))
    for batch in prepare_data_loader(loader, add_dist_sampler=False):
        print("rows in a batch:", batch.numel())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
