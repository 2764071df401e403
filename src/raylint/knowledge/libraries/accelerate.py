"""Accelerate."""

from __future__ import annotations

from raylint.knowledge.libraries.transformers import TRAINERS
from raylint.knowledge.library import Library, Role, members, under, words

ACCELERATOR = "accelerate.Accelerator()"
SHARDING_OPTIONS = ("deepspeed_plugin", "deepspeed_plugins", "fsdp_plugin")
"""With one of these, `save_state` is a sync point."""
_BROADCASTS = under("accelerate", "broadcast broadcast_object_list")
_STATES = (
    *(ACCELERATOR, f"{ACCELERATOR}.state"),
    *("accelerate.PartialState()", "accelerate.AcceleratorState()"),
)

LIBRARY = Library(
    packages={"accelerate": Role.FRAMEWORK},
    aliases={"accelerate": "accelerate"},
    gpu_sharing_trainers=under("ray.train", "AccelerateTrainer"),
    trainers=words("AccelerateTrainer"),
    rank_attributes=members(_STATES, "process_index local_process_index"),
    world_size_attributes=members(_STATES, "num_processes"),
    is_first_attributes=members(_STATES, "is_main_process is_local_main_process"),
    is_last_attributes=members(_STATES, "is_last_process"),
    rank_zero_decorators=members(_STATES, "on_main_process on_local_main_process"),
    barriers=members((*_STATES, "accelerate"), "wait_for_everyone"),
    shared_results=members(_STATES, "gather gather_for_metrics reduce check_trigger")
    | under("accelerate", "gather gather_object reduce")
    | _BROADCASTS,
    equalising_calls=_BROADCASTS,
    unsynced_managers=words("join_uneven_inputs"),
    sync_calls=members(_STATES, "prepare prepare_model backward pad_across_processes")
    | members(_STATES, "main_process_first local_main_process_first"),
    attribute_types=dict.fromkeys(members(TRAINERS, "accelerator"), ACCELERATOR),
    multi_gpu_calls=under(
        "accelerate", "dispatch_model load_checkpoint_and_dispatch infer_auto_device_map"
    ),
    legacy_trainers=words("ray.train.huggingface.[aA]ccelerate*"),
)
