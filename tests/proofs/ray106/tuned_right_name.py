import ray
from ray import train, tune
from ray.train.torch import TorchTrainer


def train_func(config):
    print("rows:", len(list(train.get_dataset_shard("validation").iter_rows())))


trainer = TorchTrainer(train_func, datasets={"validation": ray.data.range(3)})
results = tune.Tuner(trainer, param_space={"train_loop_config": {"lr": 0.1}}).fit()
if results.errors:
    raise results.errors[0]
