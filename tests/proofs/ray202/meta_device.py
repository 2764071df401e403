"""Gives each worker torch's `meta` device, which refuses to mix with the CPU as a GPU does."""

import ray.train.torch
import torch
from ray.train.v2.torch import train_loop_utils

if __name__ == "worker":
    ray.train.torch.get_device = train_loop_utils.get_device = lambda: torch.device("meta")
