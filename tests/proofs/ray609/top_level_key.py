from ray import tune
from ray.train import report
from ray.train.torch import TorchTrainer


def train_func(config):
    report({"lr": config.get("lr")})


for error in (
    tune.Tuner(TorchTrainer(train_func), param_space={"lr": tune.uniform(0, 1)}).fit().errors
):
    raise error
