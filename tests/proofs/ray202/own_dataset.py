import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer, prepare_model
from torch import nn
from torch.utils.data import DataLoader, Dataset


class Ones(Dataset):
    def __len__(self):
        return 8

    def __getitem__(self, index):
        return torch.ones(4)


def train_func():
    model = prepare_model(nn.Linear(4, 2))
    for inputs in DataLoader(Ones(), batch_size=8):
        print("loss is on:", model(inputs).sum().device.type)


scaling = ScalingConfig(num_workers=1, use_gpu=True)
TorchTrainer(train_func, scaling_config=scaling, torch_config=TorchConfig(backend="gloo")).fit()
