from ray import train
from ray.train.torch import TorchTrainer


def train_func():
    train.report({"loss": 0.25})


result = TorchTrainer(train_func).fit()
print("loss:", result.metrics["loss"])
