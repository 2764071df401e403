import ray
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.serialization import location_tag


def train_func():
    model = torch.nn.Linear(4, 1)
    model(model.weight.detach()).sum().backward()
    print("reserved:", len(ray.get_gpu_ids()))
    print("used:", location_tag(model.weight.untyped_storage()))


TorchTrainer(train_func, scaling_config=ScalingConfig(use_gpu=True)).fit()
