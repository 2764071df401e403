from ray.train import CheckpointConfig, RunConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


keep = CheckpointConfig(num_to_keep=2)
TorchTrainer(train_func, run_config=RunConfig(checkpoint_config=keep)).fit()
