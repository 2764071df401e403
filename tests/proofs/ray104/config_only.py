from ray.train.torch import TorchTrainer


def train_func(config):
    print("settings:", (config["lr"], config["steps"]))


TorchTrainer(train_func, train_loop_config={"lr": 0.1, "steps": 3}).fit()
