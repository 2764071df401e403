from ray import tune


def objective(config):
    return {"score": 1}


tune.run(objective, storage_path="results")
