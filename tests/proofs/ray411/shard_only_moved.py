import ray.data
from ray.train import ScalingConfig, get_dataset_shard
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader


def train_func():
    rows = [row["id"] for row in get_dataset_shard("train").iter_rows()]
    for row in prepare_data_loader(DataLoader(rows), add_dist_sampler=False):
        print("row:", row.item())


TorchTrainer(
    train_func, scaling_config=ScalingConfig(num_workers=2), datasets={"train": ray.data.range(8)}
).fit()
