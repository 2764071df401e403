import ray
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.serialization import location_tag


def train_func():
    print("reserved:", len(ray.get_gpu_ids()))
    print("sees a GPU:", torch.cuda.is_available())
    print("used:", location_tag(torch.ones(2).cuda().untyped_storage()))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
