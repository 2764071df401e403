from ray import train, tune


def objective(config):
    return {"loss": 0.25}


results = tune.Tuner(objective, run_config=train.RunConfig(name="search")).fit()
assert not results.errors
