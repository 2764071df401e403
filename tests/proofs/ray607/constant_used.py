from ray import tune

X = 1


def objective(config):
    return {"loss": X**2}


results = tune.Tuner(objective, param_space={"x": tune.grid_search([1, 2])}).fit()
print("losses:", sorted(result.metrics["loss"] for result in results))
