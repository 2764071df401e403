import os

import ray.train.torch
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model
from torch.serialization import location_tag
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    # Ray lists here every GPU that the job has reserved on this node.
    print("reserved:", os.environ["CUDA_VISIBLE_DEVICES"].split(","))

    model = prepare_model(torch.nn.Linear(4, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    dataset = TensorDataset(torch.ones(8, 4), torch.ones(8, 1))
    # Imported by name, this function cannot be unpickled under Ray 2.44's V2: a circular import.
    loader = ray.train.torch.prepare_data_loader(DataLoader(dataset, batch_size=4))
    for inputs, targets in loader:
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(model(inputs), targets).backward()
        optimizer.step()
        print("used:", location_tag(inputs.untyped_storage()))
    for parameter in model.parameters():
        print("used:", location_tag(parameter.untyped_storage()))


scaling = ScalingConfig(
    num_workers=torch.cuda.device_count() // 2,
    use_gpu=True,
    resources_per_worker={"GPU": 2},
)
TorchTrainer(train_func, scaling_config=scaling).fit()
