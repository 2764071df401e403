import torch
import torch.distributed as dist
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    dist.init_process_group("gloo")
    workers = torch.tensor(1)
    dist.all_reduce(workers)
    print("workers:", workers.item())
    dist.destroy_process_group()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
