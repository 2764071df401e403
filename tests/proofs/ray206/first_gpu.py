import ray
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.serialization import location_tag


def train_func():
    print("visible:", torch.cuda.device_count())
    print("used:", location_tag(torch.ones(2).to("cuda:0").untyped_storage()))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2, use_gpu=True)).fit()
