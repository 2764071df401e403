import ray.data
import ray.train
from ray.train.torch import TorchTrainer


def train_func():
    print("rows:", ray.train.get_dataset_shard("train").count())


TorchTrainer(train_func, datasets={"train": ray.data.range(8)}).fit()
