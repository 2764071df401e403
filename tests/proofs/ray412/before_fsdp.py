import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.distributed.fsdp import FullyShardedDataParallel


def train_func():
    model = torch.nn.Linear(2, 2)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    model = FullyShardedDataParallel(model, device_id=torch.device("cpu"))
    losses = []
    for step in range(3):
        optimizer.zero_grad()
        loss = model(torch.ones(2)).sum()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    print("losses:", losses)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
