import torch
from ray.train import ScalingConfig, get_context
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(next(model.parameters()))
    prepare_model(model)
    optimizer = torch.optim.SGD(model.parameters(), lr=1)
    # The gradient is the input: 1 on rank 0 and 3 on rank 1.
    model(torch.tensor([1.0 + 2 * get_context().get_world_rank()])).sum().backward()
    optimizer.step()
    print("weight:", next(model.parameters()).item())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
