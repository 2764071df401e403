from ray.train.torch import TorchTrainer


def train_func(config):
    print("epochs:", config["epochs"])


TorchTrainer(train_func, train_loop_config={"epochs": 3}).fit()
