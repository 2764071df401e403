from ray.air import Checkpoint, ScalingConfig, session
from ray.train.torch import TorchTrainer


def train_func():
    session.report({"loss": 0.5}, checkpoint=Checkpoint.from_dict({"epoch": 3}))


result = TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
print("epoch:", result.checkpoint.to_dict()["epoch"])
