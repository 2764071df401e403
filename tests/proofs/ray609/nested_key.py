from ray import tune
from ray.train import report
from ray.train.torch import TorchTrainer


def train_func(config):
    report({"lr": config.get("lr")})


space = {"train_loop_config": {"lr": tune.uniform(0, 1)}}
for error in tune.Tuner(TorchTrainer(train_func), param_space=space).fit().errors:
    raise error
