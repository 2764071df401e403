"""Where a worker learns its rank, and how many workers there are."""

from __future__ import annotations

from raylint.knowledge.names import under

CONTEXT = "ray.train.get_context()"
_RANK_METHODS = "get_world_rank get_local_rank get_node_rank"

AIR_RANK_CALLS = under("ray.air.session", _RANK_METHODS)
RANK_CALLS = (
    under(CONTEXT, _RANK_METHODS)
    | AIR_RANK_CALLS
    | under("ray.train", "world_rank local_rank")
    | under("torch.distributed", "get_rank get_node_local_rank get_local_rank")
    | {
        f"horovod.{each}.{name}"
        for each in ("torch", "tensorflow")
        for name in ("rank", "local_rank")
    }
    | under("xgboost.collective", "get_rank")
    | {"jax.process_index"}
)
WORLD_SIZE_CALLS = frozenset(
    {
        *(f"{CONTEXT}.get_world_size", "ray.air.session.get_world_size", "ray.train.world_size"),
        *("torch.distributed.get_world_size", "horovod.torch.size", "horovod.tensorflow.size"),
    }
)
RANK_VARIABLES = frozenset({"RANK", "LOCAL_RANK", "NODE_RANK"})
WORLD_SIZE_VARIABLE = "WORLD_SIZE"

ACCELERATE_STATES = (
    *("accelerate.Accelerator()", "accelerate.Accelerator().state"),
    *("accelerate.PartialState()", "accelerate.AcceleratorState()"),
)
LIGHTNING_STATES = (
    *("lightning.Trainer()", "lightning.Trainer().strategy", "lightning.Fabric()"),
    "lightning.LightningModule()",
)
TRANSFORMERS_TRAINERS = (
    *("transformers.Trainer()", "transformers.Seq2SeqTrainer()"),
    *("trl.SFTTrainer()", "trl.DPOTrainer()", "trl.GRPOTrainer()"),
)
_TRAINING_ARGUMENTS = (
    "transformers.TrainingArguments()",
    "transformers.Seq2SeqTrainingArguments()",
)


def members(owners: tuple[str, ...], names: str) -> frozenset[str]:
    return frozenset(name for owner in owners for name in under(owner, names))


RANK_ATTRIBUTES = (
    members(ACCELERATE_STATES, "process_index local_process_index")
    | members(LIGHTNING_STATES, "global_rank local_rank node_rank")
    | members(_TRAINING_ARGUMENTS, "process_index local_process_index local_rank")
    | under("deepspeed.DeepSpeedEngine()", "global_rank local_rank")
)
IS_FIRST_ATTRIBUTES = (
    members(ACCELERATE_STATES, "is_main_process is_local_main_process")
    | members(LIGHTNING_STATES, "is_global_zero")
    | members(_TRAINING_ARGUMENTS, "should_save should_log")
    | under("transformers.TrainerState()", "is_world_process_zero is_local_process_zero")
)
IS_LAST_ATTRIBUTES = members(ACCELERATE_STATES, "is_last_process")
IS_FIRST_CALLS = members(TRANSFORMERS_TRAINERS, "is_world_process_zero is_local_process_zero")
WORLD_SIZE_ATTRIBUTES = members(ACCELERATE_STATES, "num_processes") | members(
    (*LIGHTNING_STATES, *_TRAINING_ARGUMENTS), "world_size"
)
RANK_ZERO_DECORATORS = members(ACCELERATE_STATES, "on_main_process on_local_main_process") | {
    "lightning.rank_zero_only"
}
