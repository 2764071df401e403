from ray import tune


def objective(config, depth):
    print("settings:", (config["width"], depth))
    return {"score": 1}


results = tune.Tuner(objective, param_space={"width": 3}).fit()
if results.errors:
    raise results.errors[0]
