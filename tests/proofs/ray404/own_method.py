import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


class Net(torch.nn.Linear):
    def size(self):
        return self.weight.numel()


def train_func():
    model = prepare_model(Net(3, 1))
    print("size:", model.size())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()
