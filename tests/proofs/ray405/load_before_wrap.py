import torch
from ray.train import ScalingConfig, get_context
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    bare = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(bare.weight)
    if get_context().get_world_rank() == 0:
        bare.load_state_dict({"weight": torch.tensor([[10.0]])})
    model = prepare_model(bare)
    optimizer = torch.optim.SGD(model.parameters(), lr=1)
    for _ in range(3):
        optimizer.zero_grad()
        model(torch.ones(1)).sum().backward()
        optimizer.step()
    print("weight:", bare.weight.item())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
