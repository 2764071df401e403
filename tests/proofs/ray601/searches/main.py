import os

from ray import air, tune
from ray.air import session
from ray.air.checkpoint import Checkpoint
from ray.train.torch import TorchTrainer


def guess(config):
    with open(os.path.join(session.get_trial_dir(), "note.txt"), "w") as note:
        note.write(str(config["x"]))
    error = (config["x"] - 2) ** 2
    session.report({"error": error}, checkpoint=Checkpoint.from_dict({"x": config["x"]}))


def scale(config):
    size = session.get_world_size()
    print("experiment:", repr(session.get_experiment_name()))
    session.report({"product": config["x"] * config["factor"] * size})


first = tune.Tuner(
    guess,
    param_space={"x": tune.grid_search([1, 2])},
    run_config=air.RunConfig(name="guessing", local_dir="./results", verbose=0),
).fit()
best = first.get_best_result("error", "min")
x = best.checkpoint.to_dict()["x"]
print("guess:", (x, (best.log_dir / "note.txt").read_text()))

trainer = TorchTrainer(
    scale, train_loop_config={"x": x}, scaling_config=air.ScalingConfig(num_workers=2)
)
second = tune.run(
    trainer.as_trainable(),
    name="scaling",
    config={"train_loop_config": {"factor": tune.grid_search([3, 5])}},
)
print("products:", sorted(trial.last_result["product"] for trial in second.trials))
