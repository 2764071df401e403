"""The methods that frameworks call on the objects that they are handed."""

from __future__ import annotations

from raylint.knowledge.names import under
from raylint.knowledge.ranks import TRANSFORMERS_TRAINERS, members

LIGHTNING_LOOPS = under("lightning.Trainer()", "fit validate test predict")
TRANSFORMERS_LOOPS = members(TRANSFORMERS_TRAINERS, "train evaluate predict")

SETUP_HOOKS = (
    *("setup", "configure_model", "configure_optimizers", "configure_callbacks"),
    *("train_dataloader", "val_dataloader", "test_dataloader", "predict_dataloader"),
    *("create_optimizer", "get_train_dataloader", "get_eval_dataloader"),
)
"""Called once, in this order. Lightning's `prepare_data` is left out: only one rank calls it."""

LOOP_HOOKS = (
    *("training_step", "validation_step", "test_step", "predict_step", "teardown", "_on_epoch_end"),
    *("training_epoch_end", "validation_epoch_end", "compute_loss", "prediction_step", "log"),
    *("evaluate", "_save_checkpoint", "save_model", "after_iteration", "after_training"),
)
"""Called again and again, as is any method whose name starts with `on_`."""

STEP_HOOKS = frozenset({"training_step", "validation_step", "test_step", "predict_step"})

CALLBACK_KEYWORDS = ("callbacks", "compute_metrics")

REPORT_CALLBACKS = frozenset(
    {"RayTrainReportCallback", "ReportCheckpointCallback", "TuneReportCheckpointCallback"}
)
"""Ray's callbacks, by their last name. They report metrics and checkpoints of their own."""

CALLBACK_PARAMETERS = {
    "lightning": ("trainer", "pl_module"),
    "transformers": ("args", "state", "control"),
}
"""What the first parameters of a callback's hooks are, whatever they are named."""
