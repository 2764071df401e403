import ray
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.serialization import location_tag


def train_func():
    rank = ray.train.get_context().get_world_rank()
    used = location_tag(torch.ones(2).to(f"cuda:{rank}").untyped_storage())
    print("exists:", torch.device(used).index < torch.cuda.device_count())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2, use_gpu=True)).fit()
