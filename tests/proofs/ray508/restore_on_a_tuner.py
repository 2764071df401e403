import tempfile

from ray import tune


def objective(config):
    print("trained:", True)
    return {"score": 1}


def search(root):
    tuner = tune.Tuner(objective, run_config=tune.RunConfig(name="search", storage_path=root))
    if tune.Tuner.can_restore(f"{root}/search"):
        tuner.restore(f"{root}/search", objective)
    tuner.fit()


root = tempfile.mkdtemp()
search(root)
search(root)
