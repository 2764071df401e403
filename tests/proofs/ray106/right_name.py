import ray
from ray.train import get_dataset_shard
from ray.train.torch import TorchTrainer


def train_func():
    print("rows:", len(list(get_dataset_shard("validation").iter_rows())))


TorchTrainer(train_func, datasets={"validation": ray.data.from_items([1, 2, 3])}).fit()
