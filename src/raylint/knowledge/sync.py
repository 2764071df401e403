"""The calls that every rank must make, equally often and in the same order."""

from __future__ import annotations

from typing import NamedTuple

from raylint.knowledge.names import under
from raylint.knowledge.ranks import (
    ACCELERATE_STATES,
    LIGHTNING_STATES,
    TRANSFORMERS_TRAINERS,
    members,
)

REPORT_CALL = "ray.train.report"
V1_REPORT_CALLS = frozenset({"ray.air.session.report", "ray.tune.report"})
"""These reach Ray Train under V1. Under V2 they are dropped."""


class Collective(NamedTuple):
    group_position: int
    equalises: str | None = None
    """The name of its first parameter, if that is the same on every rank afterwards."""


TORCH_COLLECTIVES = {
    f"torch.distributed.{name}": collective
    for name, collective in {
        "all_reduce": Collective(2, "tensor"),
        "broadcast": Collective(2, "tensor"),
        "broadcast_object_list": Collective(2, "object_list"),
        "all_gather": Collective(2, "tensor_list"),
        "all_gather_object": Collective(2, "object_list"),
        "all_gather_into_tensor": Collective(2, "output_tensor"),
        "reduce": Collective(3),
        "gather": Collective(3),
        "gather_object": Collective(3),
        "scatter": Collective(3),
        "scatter_object_list": Collective(3),
        "reduce_scatter": Collective(3),
        "reduce_scatter_tensor": Collective(3),
        "all_to_all": Collective(2),
        "all_to_all_single": Collective(4),
        "barrier": Collective(0),
        "monitored_barrier": Collective(0),
    }.items()
}

PROCESS_GROUP_BARRIERS = (
    members(ACCELERATE_STATES, "wait_for_everyone")
    | members(LIGHTNING_STATES, "barrier")
    | {"torch.distributed.barrier", "accelerate.wait_for_everyone"}
)
"""All of these end in the same call, so one answers another."""

UNIFORM_RESULTS = (
    members(ACCELERATE_STATES, "gather gather_for_metrics reduce check_trigger")
    | under("accelerate", "gather gather_object reduce broadcast broadcast_object_list")
    | members(LIGHTNING_STATES, "all_gather all_reduce reduce broadcast reduce_boolean_decision")
    | under("horovod.torch", "allreduce allgather broadcast broadcast_object")
    | {"ray.train.collective.broadcast_from_rank_zero"}
)
"""Sync points that give every rank the same result."""

SYNC_CALLS = (
    PROCESS_GROUP_BARRIERS
    | UNIFORM_RESULTS
    | under("ray.train", "collective.barrier get_preemption_info torch.prepare_model")
    | under("lightning.Trainer()", "fit validate test save_checkpoint")
    | members(ACCELERATE_STATES, "prepare prepare_model backward pad_across_processes")
    | members(ACCELERATE_STATES, "main_process_first local_main_process_first")
    | members(TRANSFORMERS_TRAINERS, "train evaluate predict")
    | under("deepspeed", "initialize DeepSpeedEngine().save_checkpoint")
    | {"torch.nn.DistributedDataParallel"}
)

SYNC_ATTRIBUTES = frozenset({"lightning.Trainer().log_dir"})
SYNC_IF_ASKED = dict.fromkeys(under("lightning.LightningModule()", "log log_dict"), "sync_dist")
"""Calls that are sync points when this keyword is true."""

SHARDING_ACCELERATOR_OPTIONS = ("deepspeed_plugin", "deepspeed_plugins", "fsdp_plugin")
"""With one of these, Accelerate's `save_state` is a sync point."""

MODELS_WITH_BATCH_NORM = (
    *("resnet", "resnext", "wide_resnet", "densenet", "mobilenet", "efficientnet", "shufflenet"),
    *("regnet", "mnasnet", "inception", "googlenet"),
)
"""The torchvision families whose buffers DDP broadcasts in each forward pass."""
