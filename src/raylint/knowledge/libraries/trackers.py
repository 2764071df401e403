"""Weights & Biases and MLflow: the calls that start a run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from raylint.knowledge.library import Library


class Starter(NamedTuple):
    tracker: str
    joining: Mapping[str, int | None]
    """The parameters that tie several workers' runs together, with their positions."""
    variables: str
    """A pattern for the environment variables that do so, or that turn the tracker off."""


SETUP_WANDB = "ray.air.integrations.wandb.setup_wandb"
SETUP_MLFLOW = "ray.air.integrations.mlflow.setup_mlflow"
JOINING_SETTINGS = ("mode", "run_group", "run_id")
"""The same parameters, on a `wandb.Settings`."""
_WANDB = Starter(
    "W&B",
    dict.fromkeys(("group", "id", "trial_id")),
    r"WANDB_(?:RUN_GROUP|RUN_ID|DISABLED|MODE\W+(?:disabled|shared))",
)
STARTERS = {
    "wandb.init": _WANDB,
    SETUP_WANDB: _WANDB,
    SETUP_MLFLOW: Starter("MLflow", {}, "MLFLOW_RUN_ID"),
    "mlflow.start_run": Starter(
        "MLflow", {"run_id": 0, "nested": 3, "parent_run_id": 4}, "MLFLOW_RUN_ID"
    ),
}

LIBRARY = Library()
