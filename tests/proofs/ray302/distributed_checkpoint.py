import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer


def train_func():
    if dist.get_rank() == 0:
        dcp.save({"step": torch.ones(1)}, checkpoint_id="saved")
    print("done:", dist.get_rank())


TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=2),
    torch_config=TorchConfig(timeout_s=10),
).fit()
