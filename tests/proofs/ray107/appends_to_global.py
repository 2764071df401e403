from ray.train.torch import TorchTrainer

losses = []


def train_func():
    losses.append(0.25)
    print("worker has:", losses)


TorchTrainer(train_func).fit()
print("driver has:", losses)
