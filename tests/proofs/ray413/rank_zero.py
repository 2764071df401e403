from ray.train import ScalingConfig, get_context
from ray.train.torch import TorchTrainer
from ray.air.integrations.wandb import setup_wandb


def train_func():
    if get_context().get_world_rank() != 0:
        return
    run = setup_wandb(project="proof")
    print("is disabled:", bool(run.disabled))
    run.finish()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
