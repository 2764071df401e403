import faulthandler

from ray.train import RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("started:", True)


# Nothing in Ray would end the wait.
faulthandler.dump_traceback_later(60, exit=True)
scaling = ScalingConfig(num_workers=2)
TorchTrainer(
    train_func, scaling_config=scaling, run_config=RunConfig(storage_path="/mnt/runs")
).fit()
