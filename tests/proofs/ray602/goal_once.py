from ray import tune
from ray.tune.schedulers import ASHAScheduler


def objective(config):
    tune.report({"loss": 1.0})


scheduler = ASHAScheduler()
settings = tune.TuneConfig(metric="loss", mode="min", scheduler=scheduler)
tune.Tuner(objective, tune_config=settings).fit()
