import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    loader = DataLoader(TensorDataset(torch.arange(8.0)))
    model = prepare_model(torch.nn.Linear(1, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for (row,) in loader:
        optimizer.zero_grad()
        model(row).sum().backward()
        optimizer.step()
        print("row:", int(row))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
