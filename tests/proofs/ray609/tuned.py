from ray import tune
from ray.train.torch import TorchTrainer


def train_func(config):
    print("type:", type(config["lr"]).__name__)


def trial(config):
    TorchTrainer(train_func, train_loop_config=config).fit()


tune.Tuner(trial, param_space={"lr": tune.uniform(0, 1)}).fit()
