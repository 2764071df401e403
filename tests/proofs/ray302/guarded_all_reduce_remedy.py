import torch
import torch.distributed as dist
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer


def train_func():
    samples = torch.tensor(8)
    dist.all_reduce(samples)
    if dist.get_rank() == 0:
        print("samples:", samples.item())


TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=2),
    torch_config=TorchConfig(timeout_s=10),
).fit()
