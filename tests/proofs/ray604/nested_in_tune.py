from ray import train, tune


def objective(config):
    return {"loss": 0.25}


run_config = tune.RunConfig(checkpoint_config=train.CheckpointConfig(num_to_keep=1))
assert not tune.Tuner(objective, run_config=run_config).fit().errors
