import ray
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer
from torch.serialization import location_tag


def train_func():
    rank = ray.train.get_context().get_world_rank()
    print("used:", location_tag(torch.ones(2).to(f"cuda:{rank}").untyped_storage()))


# Rank 1 sees one GPU, as it would on the second of two nodes.
scaling = ScalingConfig(num_workers=2, use_gpu=True, resources_per_worker={"GPU": 0.5})
TorchTrainer(train_func, scaling_config=scaling, torch_config=TorchConfig(backend="gloo")).fit()
