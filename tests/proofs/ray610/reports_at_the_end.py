from ray import tune
from ray.tune.schedulers import ASHAScheduler


def objective(config):
    for epoch in range(1, 9):
        score = config["rate"] * epoch
    tune.report({"score": score, "epoch": epoch})


search = tune.TuneConfig("max", "score", scheduler=ASHAScheduler(), max_concurrent_trials=1)
grid = tune.Tuner(
    objective, param_space={"rate": tune.grid_search([2, 1])}, tune_config=search
).fit()
print("epochs:", [each.metrics["epoch"] for each in grid])
