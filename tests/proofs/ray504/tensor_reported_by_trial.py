import torch
from ray import tune


def objective(config):
    tune.report({"loss": torch.ones(4).mean()})


tune.Tuner(objective).fit()[0].metrics["loss"]
