from ray.air import ScalingConfig, session
from ray.train.torch import TorchTrainer


def train_func():
    session.report({"workers": session.get_world_size()})


result = TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
print("workers:", result.metrics["workers"])
