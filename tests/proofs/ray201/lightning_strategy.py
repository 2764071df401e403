import os

from ray.train import ScalingConfig
from ray.train.lightning import RayDDPStrategy
from ray.train.torch import TorchTrainer


def train_func():
    print("reserved:", os.environ["CUDA_VISIBLE_DEVICES"].split(","))
    # Lightning moves the model and each batch to this device, and gives DDP no other.
    print("used:", RayDDPStrategy().root_device)


scaling = ScalingConfig(num_workers=2, use_gpu=True, resources_per_worker={"GPU": 2})
TorchTrainer(train_func, scaling_config=scaling).fit()
