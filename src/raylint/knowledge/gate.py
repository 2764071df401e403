"""The words that make a file, or a function in it, worth analysing."""

from __future__ import annotations

RAY_LIBRARIES = ("train", "tune", "air", "ml")

TRAINERS = frozenset(
    {
        *("DataParallelTrainer", "TorchTrainer", "TensorflowTrainer", "HorovodTrainer"),
        *("XGBoostTrainer", "LightGBMTrainer", "JaxTrainer", "AccelerateTrainer"),
    }
)
"""The trainers that take a train function."""

LAUNCH_WORDS = TRAINERS | {"Tuner", "tune"}
"""Code that leads to one of these is driver code."""

REPORT_WORDS = frozenset({"report"})
"""Code that leads to this, and that no job reaches, is worker code of an unknown job."""

LOCAL_WORDS = frozenset(
    {"dataclass", "RunConfig", "ScalingConfig", "CheckpointConfig", "FailureConfig", "TuneConfig"}
)
"""A function that holds one of these is read for itself, whoever calls it."""
