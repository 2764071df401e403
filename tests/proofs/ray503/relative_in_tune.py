from ray import tune


def objective(config):
    return {"score": 1}


tune.Tuner(objective, run_config=tune.RunConfig(storage_path="results")).fit()
