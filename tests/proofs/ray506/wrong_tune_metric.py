from ray import tune


def objective(config):
    tune.report({"accuracy": 0.9})


tune.Tuner(objective, tune_config=tune.TuneConfig(metric="acc", mode="max")).fit()
