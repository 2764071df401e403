import os
import tempfile

import ray.train
import torch
from ray.train import Checkpoint, ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer, get_device, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(4, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for epoch in range(2):
        optimizer.zero_grad()
        loss = model(torch.ones(8, 4, device=get_device())).square().mean()
        loss.backward()
        optimizer.step()
    print("loss is on:", loss.device)

    if ray.train.get_context().get_world_rank() == 0:
        with tempfile.TemporaryDirectory() as folder:
            torch.save(model.state_dict(), os.path.join(folder, "model.pt"))
            ray.train.report({"epoch": epoch}, checkpoint=Checkpoint.from_directory(folder))


# NCCL refuses two ranks on one GPU.
scaling = ScalingConfig(num_workers=2, use_gpu=True, resources_per_worker={"GPU": 0.5})
result = TorchTrainer(train_func, scaling_config=scaling, torch_config=TorchConfig("gloo")).fit()
print("epoch:", result.metrics["epoch"])
print("checkpoint:", os.listdir(result.checkpoint.path))
