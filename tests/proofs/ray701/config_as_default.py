from dataclasses import dataclass

import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


@dataclass
class Experiment:
    learning_rate: float = 0.25
    scaling: ScalingConfig = ScalingConfig(num_workers=1)


def train_func(config):
    weight = torch.zeros((), requires_grad=True)
    optimizer = torch.optim.SGD([weight], lr=config["experiment"].learning_rate)
    (weight - 1).square().backward()
    optimizer.step()
    print("weight:", weight.item())


experiment = Experiment()
TorchTrainer(
    train_func, train_loop_config={"experiment": experiment}, scaling_config=experiment.scaling
).fit()
