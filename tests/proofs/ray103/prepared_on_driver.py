from ray.train.torch import TorchTrainer, prepare_model
from torch import nn

model = prepare_model(nn.Linear(4, 1))


def train_func():
    print("model:", type(model).__name__)


TorchTrainer(train_func).fit()
