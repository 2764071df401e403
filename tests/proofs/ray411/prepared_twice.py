import torch
from accelerate import Accelerator
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader


def train_func():
    loader = prepare_data_loader(DataLoader(torch.arange(8)))
    for row in Accelerator(cpu=True).prepare(loader):
        print("row:", row.item())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
