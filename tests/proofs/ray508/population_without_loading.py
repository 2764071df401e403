import tempfile
from pathlib import Path

from ray import tune
from ray.tune.schedulers import PopulationBasedTraining


def climb(config):
    first = 0
    print("first:", first)
    for step in range(first, 100):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "step").write_text(str(step))
            tune.report({"pace": config["pace"]}, checkpoint=tune.Checkpoint.from_directory(folder))


population = PopulationBasedTraining(
    "training_iteration",
    "pace",
    "max",
    perturbation_interval=2,
    hyperparam_mutations={"pace": [1, 2]},
    synch=True,
)
tune.run(
    climb,
    config={"pace": tune.grid_search([1, 2])},
    scheduler=population,
    stop={"training_iteration": 3},
)
