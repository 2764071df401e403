import ray.data
import ray.train
from ray.train.torch import TorchTrainer


def train_func():
    batches = ray.train.get_dataset_shard("train").iter_torch_batches(batch_size=1)
    print("rows:", len(batches))


TorchTrainer(train_func, datasets={"train": ray.data.range(8)}).fit()
