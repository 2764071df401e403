import threading

from ray.train.torch import TorchTrainer

lock = threading.Lock()


def train_func():
    with lock:
        print("trained:", True)


TorchTrainer(train_func).fit()
