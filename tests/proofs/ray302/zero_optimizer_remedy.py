import torch
import torch.distributed as dist
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer
from torch.distributed.optim import ZeroRedundancyOptimizer


def train_func():
    optimizer = ZeroRedundancyOptimizer(torch.nn.Linear(4, 4).parameters(), torch.optim.Adam)
    optimizer.consolidate_state_dict()
    print("done:", dist.get_rank())


TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=2),
    torch_config=TorchConfig(timeout_s=10),
).fit()
