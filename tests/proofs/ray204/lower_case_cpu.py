import ray
from ray.train import FailureConfig, RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("started:", True)


TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=1, resources_per_worker={"cpu": 1}),
    # Ray would otherwise try again without limit.
    run_config=RunConfig(failure_config=FailureConfig(controller_failure_limit=0)),
).fit()
