import ray
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer, get_device, prepare_model
from torch import nn
from torch.serialization import location_tag


def train_func():
    print("gpu:", ray.get_gpu_ids()[0])
    model = nn.Linear(4, 1).to(get_device())
    print("used:", location_tag(model.weight.untyped_storage()))
    prepare_model(model)(model.weight.detach()).sum().backward()


scaling = ScalingConfig(num_workers=2, use_gpu=True, resources_per_worker={"GPU": 0.5})
trainer = TorchTrainer(train_func, scaling_config=scaling, torch_config=TorchConfig(backend="gloo"))
print("backend:", trainer.backend_config.backend)
trainer.fit()
