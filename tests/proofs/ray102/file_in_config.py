from ray.train.torch import TorchTrainer


def train_func(config):
    config["log"].write("started")
    print("trained:", True)


with open("progress.txt", "w") as log:
    TorchTrainer(train_func, train_loop_config={"log": log}).fit()
