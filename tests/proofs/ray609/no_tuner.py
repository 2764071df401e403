from ray import tune
from ray.train.torch import TorchTrainer


def train_func(config):
    print("type:", type(config["lr"]).__name__)


TorchTrainer(train_func, train_loop_config={"lr": tune.uniform(0, 1)}).fit()
