import os

import torch
from ray import tune
from torch.serialization import location_tag


def trial(config):
    print("reserved:", os.environ["CUDA_VISIBLE_DEVICES"].split(","))
    model = torch.nn.Linear(4, 1).to("cuda")
    print("used:", location_tag(model.weight.untyped_storage()))


tune.Tuner(tune.with_resources(trial, {"gpu": 2})).fit()
