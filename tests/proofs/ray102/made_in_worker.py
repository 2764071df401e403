import tempfile
import threading

from ray.train.torch import TorchTrainer
from tensorboardX import SummaryWriter


def train_func():
    with tempfile.TemporaryDirectory() as folder, threading.Lock(), SummaryWriter(folder):
        with open(f"{folder}/progress.txt", "w") as log:
            log.write("started")
        print("trained:", True)


TorchTrainer(train_func).fit()
