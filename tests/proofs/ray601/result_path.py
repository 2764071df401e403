from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer


def train_func():
    print("training")


result = TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
print(result.path)
