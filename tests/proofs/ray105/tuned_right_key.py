from ray import tune
from ray.train.torch import TorchTrainer


def train_func(config):
    print("epochs:", config["plan"]["warmup"] + config["plan"]["main"])


trainer = TorchTrainer(train_func, train_loop_config={"plan": {"warmup": 1}})
results = tune.Tuner(trainer, param_space={"train_loop_config": {"plan": {"main": 2}}}).fit()
if results.errors:
    raise results.errors[0]
