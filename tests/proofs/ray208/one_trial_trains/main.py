from ray import tune
from ray.train import FailureConfig, RunConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("started:", True)


def objective(config):
    # Ray would otherwise try again without limit.
    once = FailureConfig(controller_failure_limit=0)
    name = f"train-{tune.get_context().get_trial_id()}"
    where = RunConfig(name=name, storage_path="/mnt/runs", failure_config=once)
    TorchTrainer(train_func, run_config=where).fit()


tune.run(objective, num_samples=2, max_concurrent_trials=1, storage_path="/mnt/runs")
