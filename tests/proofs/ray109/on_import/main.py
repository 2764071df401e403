import sys

from ray.train.torch import TorchTrainer

sys.argv += ["--epochs", "9"]
import options


def train_func():
    print("epochs:", options.ARGS.epochs)


TorchTrainer(train_func).fit()
