import ray
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer


def train_func():
    print("reserved:", len(ray.get_gpu_ids()))


scaling = ScalingConfig(num_workers=1, resources_per_worker={"GPU": 1})
TorchTrainer(train_func, scaling_config=scaling, torch_config=TorchConfig(backend="gloo")).fit()
