import json
import os
import tempfile

import ray
from ray import train, tune
from ray.train import Checkpoint, CheckpointConfig, RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer


def descend(config):
    rows = sum(len(batch["id"]) for batch in train.get_dataset_shard("train").iter_batches())
    position = config["start"]
    for step in range(3):
        position -= config["optimizer"]["rate"] * position * config["optimizer"]["boost"]
        with tempfile.TemporaryDirectory() as folder:
            with open(os.path.join(folder, "state.json"), "w") as file:
                json.dump({"position": position, "step": step}, file)
            is_chief = train.get_context().get_world_rank() == 0
            train.report(
                {"distance": abs(position - 3) / rows, "rows": rows},
                checkpoint=Checkpoint.from_directory(folder) if is_chief else None,
            )


def state_in(checkpoint):
    with checkpoint.as_directory() as folder, open(os.path.join(folder, "state.json")) as file:
        return json.load(file)


def build_trainer():
    return TorchTrainer(
        descend,
        train_loop_config={"start": 16.0, "optimizer": {"rate": 0.0, "boost": 2}},
        scaling_config=ScalingConfig(num_workers=1),
        datasets={"train": ray.data.range(8).materialize()},
    )


ray.init()
keeping = CheckpointConfig(2, checkpoint_score_attribute="distance", checkpoint_score_order="min")
grid = tune.Tuner(
    build_trainer(),
    param_space={
        "train_loop_config": {"optimizer": {"rate": 0.25}},
        "scaling_config": ScalingConfig(num_workers=tune.grid_search([1, 2])),
    },
    run_config=RunConfig(name="descent", checkpoint_config=keeping),
).fit()
for each in grid:
    workers = each.config["scaling_config"]["num_workers"]
    print("trial:", (workers, each.metrics["rows"], each.metrics["training_iteration"]))
best = grid.get_best_result("distance", "min")
print("last:", state_in(best.checkpoint))
print("kept:", sorted(state_in(checkpoint)["step"] for checkpoint, _ in best.best_checkpoints))
