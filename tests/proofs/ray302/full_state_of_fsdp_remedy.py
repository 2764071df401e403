import torch
import torch.distributed as dist
from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer
from torch.distributed.checkpoint.state_dict import StateDictOptions, get_model_state_dict
from torch.distributed.fsdp import fully_shard


def train_func():
    model = fully_shard(torch.nn.Linear(4, 4))
    state = get_model_state_dict(model, options=StateDictOptions(full_state_dict=True))
    print(state["weight"].sum().item())
    print("done:", dist.get_rank())


TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=2),
    torch_config=TorchConfig(timeout_s=10),
).fit()
