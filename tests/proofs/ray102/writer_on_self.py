from ray.train.torch import TorchTrainer
from tensorboardX import SummaryWriter


class Experiment:
    def __init__(self):
        self.writer = SummaryWriter("runs")

    def train_func(self):
        print("trained:", True)


TorchTrainer(Experiment().train_func).fit()
