import ray.train
import torch
from accelerate import Accelerator
from ray.train.torch import TorchTrainer
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook


def counted(exchanges, bucket):
    exchanges.append(bucket.index())
    return allreduce_hook(None, bucket)


def train_func():
    model, exchanges = torch.nn.Linear(1, 1), []
    model = Accelerator(cpu=True).prepare(model)
    for part in model.modules():
        if isinstance(part, torch.nn.parallel.DistributedDataParallel):
            part.register_comm_hook(exchanges, counted)
    model(torch.ones(1)).backward()
    print("seen:", (len(exchanges), next(iter(model.state_dict()))))


TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()
