import torch.distributed as dist
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    dist.init_process_group("gloo")


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
