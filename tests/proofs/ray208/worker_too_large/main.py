from ray.train import FailureConfig, RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("started:", True)


scaling = ScalingConfig(resources_per_worker={"CPU": 2})
# Ray would otherwise try again without limit.
once = RunConfig(storage_path="/mnt/runs", failure_config=FailureConfig(controller_failure_limit=0))
TorchTrainer(train_func, scaling_config=scaling, run_config=once).fit()
