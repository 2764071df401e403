import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader, prepare_model
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    loader = prepare_data_loader(DataLoader(TensorDataset(torch.arange(16.0)), shuffle=True))
    model = prepare_model(torch.nn.Linear(1, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(3):
        order = []
        for (row,) in loader:
            optimizer.zero_grad()
            model(row).sum().backward()
            optimizer.step()
            order.append(int(row))
        print("order:", tuple(order))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
