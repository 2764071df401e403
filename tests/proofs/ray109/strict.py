import argparse
import sys

from ray.train.torch import TorchTrainer

parser = argparse.ArgumentParser()
parser.add_argument("--epochs", type=int, default=1)


def train_func(config):
    print("epochs:", parser.parse_args().epochs)


sys.argv += ["--epochs", "9"]
TorchTrainer(train_func, train_loop_config=vars(parser.parse_args())).fit()
