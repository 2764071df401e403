"""The functions of Ray Train that work only inside a worker."""

from __future__ import annotations

from raylint.knowledge.known import KNOWN
from raylint.knowledge.library import under
from raylint.knowledge.versions import Target

PREPARATIONS = under("ray.train.torch", "prepare_model prepare_data_loader")
"""These raise on the driver in every version."""
DEVICE_GETTERS = under("ray.train.torch", "get_device get_devices")
REPLACED_IN_TUNE = under("ray.train", "report get_context get_checkpoint")
"""`ray.tune` has functions of these names for its trials."""
SHARD_GETTERS = frozenset({"ray.train.get_dataset_shard", "ray.air.session.get_dataset_shard"})


WORKER_API = (
    PREPARATIONS
    | DEVICE_GETTERS
    | REPLACED_IN_TUNE
    | under("ray.train", "get_dataset_shard get_all_reported_checkpoints get_preemption_info")
    | under("ray.train", "annotate health.report")
    | under("ray.train.collective", "barrier broadcast_from_rank_zero")
    | KNOWN.needing_a_worker
)
OUTSIDE_WORKER_ERRORS = ("RuntimeError", "SessionMisuseError")
LEGACY_RUN = "ray.train.Trainer().run"
"""How a train function was launched before Ray 2."""


def raising_on_driver(target: Target) -> frozenset[str]:
    if not target.v2:
        return PREPARATIONS
    return WORKER_API if target.since(2, 50) else WORKER_API - DEVICE_GETTERS
