from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader


def train_func():
    loader = prepare_data_loader(DataLoader(range(4), shuffle=True))
    loader.sampler.set_epoch(0)
    print("batches:", len(list(loader)))


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
