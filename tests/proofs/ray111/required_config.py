from ray.train.torch import TorchTrainer


def train_func(config):
    print("config:", config)


TorchTrainer(train_func, train_loop_config={"rate": 0.5}).fit()
