import torch
import torch.distributed as dist
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer, prepare_model


class Masked(torch.nn.Linear):
    def __init__(self):
        super().__init__(4, 4)
        self.register_buffer("mask", torch.ones(4))


def train_func():
    model = prepare_model(Masked())
    with torch.no_grad():
        model(torch.ones(4))
    print("done:", dist.get_rank())


TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=2),
    torch_config=TorchConfig(timeout_s=10),
).fit()
