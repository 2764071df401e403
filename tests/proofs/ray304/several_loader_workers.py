from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer
from torch.utils.data import DataLoader


def train_func():
    # Importing torchdata is what adds fullsync() to pipes, so the worker must do it.
    from torchdata.datapipes.iter import IterableWrapper

    pipe = IterableWrapper(range(48)).sharding_filter().fullsync()
    # The race can also end in a hang. The timeout ends that run, which does not count.
    loader = DataLoader(pipe, batch_size=None, num_workers=6, timeout=20)
    print("rows:", sorted(loader))


TorchTrainer(
    train_func, torch_config=TorchConfig(timeout_s=10), scaling_config=ScalingConfig(num_workers=2)
).fit()
