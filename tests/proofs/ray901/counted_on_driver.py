import ray.data
import ray.train
from ray.train.torch import TorchTrainer


def train_func(config):
    print("rows:", config["rows"])


rows = ray.data.range(8)
TorchTrainer(train_func, train_loop_config={"rows": rows.count()}, datasets={"train": rows}).fit()
