from ray import train, tune
from ray.train.torch import TorchTrainer


def train_func(config):
    train.report({"loss": config["lr"]})


space = {"train_loop_config": {"lr": tune.grid_search([0.5])}}
(result,) = tune.Tuner(TorchTrainer(train_func), param_space=space).fit()
print("loss:", result.metrics["loss"])
