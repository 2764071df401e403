from ray.train import ScalingConfig
from ray.train.torch import TorchConfig, TorchTrainer
from torch.utils.data import DataLoader


def train_func():
    # Importing torchdata is what adds fullsync() to pipes, so the worker must do it.
    from torchdata.datapipes.iter import IterableWrapper

    pipe = IterableWrapper(range(48)).sharding_filter().fullsync(timeout=10)
    loader = DataLoader(pipe, batch_size=None, num_workers=6, timeout=20)
    try:
        print("rows:", sorted(loader))
    except Exception as error:
        # The race ends in a different error each time, so give them all one name.
        raise RuntimeError(f"a pass over the loader failed with {type(error).__name__}") from None


TorchTrainer(
    train_func, torch_config=TorchConfig(timeout_s=10), scaling_config=ScalingConfig(num_workers=2)
).fit()
