import ray
import torch
from ray import tune
from torch.serialization import location_tag


def trial(config):
    print("reserved:", len(ray.get_gpu_ids()))
    print("sees a GPU:", torch.cuda.is_available())
    print("used:", location_tag(torch.ones(2).cuda().untyped_storage()))


tune.Tuner(tune.with_resources(trial, {"gpu": 1})).fit()
