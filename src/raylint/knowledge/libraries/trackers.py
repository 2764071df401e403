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
_WANDB = Starter(
    "W&B",
    dict.fromkeys(("group", "id", "trial_id", "settings")),
    r"WANDB_(?:RUN_GROUP|RUN_ID|DISABLED|MODE\W+(?:disabled|shared))",
)
STARTERS = {
    "wandb.init": _WANDB,
    SETUP_WANDB: _WANDB,
    "mlflow.start_run": Starter(
        "MLflow", {"run_id": 0, "nested": 3, "parent_run_id": 4}, "MLFLOW_RUN_ID"
    ),
}

LIBRARY = Library()
