import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader, prepare_model
from torch.optim.lr_scheduler import ReduceLROnPlateau
from torch.utils.data import DataLoader


def train_func():
    # As the weight rises from 0, the loss falls on rank 0's row and rises on rank 1's.
    held_out = prepare_data_loader(DataLoader(torch.tensor([[9.0], [-1.0]])))
    model = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(model.weight)
    model = prepare_model(model)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
    scheduler = ReduceLROnPlateau(optimizer, patience=0)
    for epoch in range(4):
        optimizer.zero_grad()
        (-model(torch.ones(1))).sum().backward()
        optimizer.step()
        with torch.no_grad():
            loss = sum((model(torch.ones(1)) - target).square().sum() for target in held_out)
        scheduler.step(loss)
    print("weight:", next(model.parameters()).item())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
