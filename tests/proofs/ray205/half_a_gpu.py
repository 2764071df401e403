import ray
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model
from torch import nn


def train_func():
    print("gpu:", ray.get_gpu_ids()[0])
    prepare_model(nn.Linear(4, 1))


scaling = ScalingConfig(num_workers=2, use_gpu=True, resources_per_worker={"GPU": 0.5})
trainer = TorchTrainer(train_func, scaling_config=scaling)
print("backend:", trainer.backend_config.backend)
trainer.fit()
