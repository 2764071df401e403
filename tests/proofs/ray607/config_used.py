from ray import tune


def objective(config):
    return {"loss": config["x"] ** 2}


results = tune.Tuner(objective, param_space={"x": tune.grid_search([1, 2])}).fit()
print("losses:", sorted(result.metrics["loss"] for result in results))
