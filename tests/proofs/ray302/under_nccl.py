import torch
import torch.distributed as dist
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer, get_device


def train_func():
    samples = torch.full([1], 4, device=get_device())
    print("samples are on:", samples.device)
    # The first collective joins the ranks, and torch's watchdog times only those after it.
    dist.all_reduce(samples)
    if dist.get_rank() == 0:
        dist.all_reduce(samples)
        print("samples:", samples.item())


TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=2, use_gpu=True),
    torch_config=TorchConfig(timeout_s=20),
).fit()
