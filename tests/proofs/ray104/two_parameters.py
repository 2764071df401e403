from ray.train.torch import TorchTrainer


def train_func(config, steps):
    print("settings:", (config["lr"], steps))


TorchTrainer(train_func, train_loop_config={"lr": 0.1, "steps": 3}).fit()
