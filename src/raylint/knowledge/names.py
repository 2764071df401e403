"""One usual name for each outside class and function, however it was imported."""

from __future__ import annotations

from functools import lru_cache

from raylint.knowledge.gate import TRAINERS

_FLATTENED = {
    # Everything below the first is named as if it were imported from the second.
    "torch.utils.data": "torch.utils.data",
    "torch.utils.tensorboard": "torch.utils.tensorboard",
    "torch.nn.parallel": "torch.nn",
    "torch.nn.modules": "torch.nn",
    "torch.nn.parameter": "torch.nn",
    "torch.distributed.distributed_c10d": "torch.distributed",
    "torch.distributed.fsdp": "torch.distributed.fsdp",
    "torch.distributed._composable.fsdp": "torch.distributed.fsdp",
    "torch.distributed.algorithms": "torch.distributed.algorithms",
    "deepspeed.comm": "torch.distributed",
    "ray.train.v2.api": "ray.train",
    "ray.train.v2.torch": "ray.train.torch",
    "ray.train._checkpoint": "ray.train",
    "ray.train.context": "ray.train",
    "ray.train.collective": "ray.train.collective",
    "ray.train.torch": "ray.train.torch",
    "ray.train.lightning": "ray.train.lightning",
    "ray.train.huggingface.transformers": "ray.train.huggingface.transformers",
    "ray.train._internal.session": "ray.train",
    "ray.air.config": "ray.air",
    "ray.air.checkpoint": "ray.air",
    "ray.tune": "ray.tune",
    "pytorch_lightning": "lightning",
    "lightning_fabric": "lightning",
    "lightning_utilities": "lightning",
    "attr": "attrs",
    "typing_extensions": "typing",
    "rich_click": "click",
    "pydantic_settings": "pydantic",
    "posixpath": "os.path",
    **{
        package: package
        for package in (
            *("lightning", "accelerate", "transformers", "deepspeed", "pydantic", "tqdm"),
            *("torchmetrics", "torchdata", "peft", "trl", "filelock"),
        )
    },
}

_STAR_EXPORTS = {
    "ray": "train tune air init remote put get get_gpu_ids",
    "ray.train": "report get_context get_checkpoint get_dataset_shard Checkpoint ScalingConfig "
    "RunConfig CheckpointConfig FailureConfig DataConfig CheckpointUploadMode",
    "ray.train.torch": "TorchTrainer TorchConfig TorchCheckpoint prepare_model prepare_data_loader "
    "get_device get_devices prepare_optimizer accelerate backward enable_reproducibility",
    "ray.train.collective": "barrier broadcast_from_rank_zero",
    "ray.train.lightning": "prepare_trainer RayDDPStrategy RayFSDPStrategy RayDeepSpeedStrategy "
    "RayLightningEnvironment RayTrainReportCallback",
    "ray.train.xgboost": "XGBoostTrainer RayTrainReportCallback",
    "ray.train.lightgbm": "LightGBMTrainer RayTrainReportCallback",
    "ray.train.tensorflow": "TensorflowTrainer",
    "ray.train.data_parallel_trainer": "DataParallelTrainer",
    "ray.air": "session ScalingConfig RunConfig CheckpointConfig FailureConfig",
    "ray.air.config": "ScalingConfig RunConfig CheckpointConfig FailureConfig",
    "ray.air.session": "report get_checkpoint get_dataset_shard get_world_rank get_local_rank "
    "get_node_rank get_world_size get_local_world_size",
    "ray.tune": "Tuner TuneConfig RunConfig report get_context get_checkpoint with_parameters "
    "with_resources choice grid_search uniform loguniform randint",
    "dataclasses": "dataclass field asdict replace InitVar KW_ONLY",
    "typing": "ClassVar NamedTuple TypedDict Generic Protocol TYPE_CHECKING cast",
    "collections": "OrderedDict defaultdict deque Counter",
    "functools": "partial wraps",
    "tempfile": "TemporaryDirectory gettempdir mkdtemp",
    "torch.utils.data": "DataLoader Dataset IterableDataset TensorDataset Subset random_split "
    "DistributedSampler",
    "torch.distributed": "get_rank get_world_size is_initialized barrier all_reduce broadcast "
    "all_gather all_gather_object broadcast_object_list reduce gather scatter",
    "torch.nn": "Module Sequential Linear Conv1d Conv2d Embedding BatchNorm1d BatchNorm2d ReLU "
    "CrossEntropyLoss MSELoss Parameter DataParallel",
}


@lru_cache(maxsize=8192)
def usual_name(written: str) -> str:
    parts = written.split(".")
    first_class = next(
        (i for i, part in enumerate(parts) if i and part[:1].isupper()), len(parts) - 1
    )
    if written.startswith("ray.train.") and parts[first_class] in TRAINERS:
        return ".".join(["ray.train", *parts[first_class:]])
    for length in range(first_class, 0, -1):
        if (home := _FLATTENED.get(".".join(parts[:length]))) is not None:
            return ".".join([home, *parts[first_class:]])
    return written


def star_exports(module: str) -> list[str]:
    """Those of the names that `from module import *` binds which raylint has a use for."""
    return _STAR_EXPORTS.get(module, "").split()


def under(prefix: str, members: str) -> frozenset[str]:
    """The full names of members that are listed with spaces between them."""
    return frozenset(f"{prefix}.{member}" for member in members.split())
