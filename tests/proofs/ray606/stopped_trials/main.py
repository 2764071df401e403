import tempfile
import time
from pathlib import Path

from ray import train, tune
from ray.train.torch import TorchTrainer


def climb(config):
    for step in range(1, 100):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "step.txt").write_text(str(step))
            train.report({"height": step * config["stride"]}, checkpoint=train.Checkpoint(folder))
        time.sleep(0.1)


trainer = TorchTrainer(climb, scaling_config=train.ScalingConfig(num_workers=1))
grid = tune.Tuner(
    trainer,
    param_space={"train_loop_config": {"stride": tune.grid_search([2, 3])}},
    run_config=train.RunConfig(stop={"height": 6}),
).fit()
for trial in grid:
    with trial.checkpoint.as_directory() as folder:
        saved = int(Path(folder, "step.txt").read_text())
    print("stopped:", (trial.metrics["training_iteration"], saved, len(trial.best_checkpoints)))
