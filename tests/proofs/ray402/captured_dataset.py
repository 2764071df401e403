import ray.data
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model

rows = ray.data.range(8)


def train_func():
    model = prepare_model(torch.nn.Linear(1, 1))
    for batch in rows.iter_torch_batches(batch_size=1):
        print("row:", batch["id"].item())
        model(batch["id"].float()).sum().backward()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
