"""Ray Train, AIR and Tune. Ray's bridge to a framework is in that framework's record."""

from __future__ import annotations

from raylint.knowledge.library import (
    EVERY_GENERATOR,
    Library,
    Parameter,
    Role,
    members,
    under,
    words,
)

RAY_LIBRARIES = ("train", "tune", "air", "ml")
REPORT_CALL = "ray.train.report"
V1_REPORT_CALLS = words("ray.air.session.report ray.tune.report")
"""These reach Ray Train under V1. Under V2 they are dropped."""
GET_DEVICE = "ray.train.torch.get_device"
PREPARE_MODEL = "ray.train.torch.prepare_model"
PREPARE_LOADER = "ray.train.torch.prepare_data_loader"
SHARD = "ray.data.DataIterator()"
BATCHES = "ray.data.DataIterator().batches"
SCALING_CONFIGS = ("ray.train.ScalingConfig", "ray.air.ScalingConfig")
TUNER = "ray.tune.Tuner"
TUNE_RUN = "ray.tune.run"
RESULT = "ray.train.Result()"
RANK_VARIABLES = words("RANK LOCAL_RANK NODE_RANK")
"""Ray sets these in each worker's environment."""
WORLD_SIZE_VARIABLE = "WORLD_SIZE"

_CONTEXTS = ("ray.train.get_context()", "ray.air.session")
_CONFIGS = "ScalingConfig RunConfig CheckpointConfig FailureConfig"

LIBRARY = Library(
    packages={"ray": Role.READER},
    aliases={
        **dict.fromkeys(
            under("ray.train", "v2.api _checkpoint context _internal.session"), "ray.train"
        ),
        **dict.fromkeys(under("ray.train", "torch v2.torch"), "ray.train.torch"),
        **dict.fromkeys(under("ray.air", "config checkpoint"), "ray.air"),
        "ray.train.collective": "ray.train.collective",
        "ray.tune": "ray.tune",
    },
    star_exports=under("ray", "train tune air init remote put get get_gpu_ids")
    | members(("ray.train", "ray.air", "ray.air.config"), _CONFIGS)
    | members(("ray.train", "ray.air.session"), "report get_checkpoint get_dataset_shard")
    | under("ray.train", "get_context Checkpoint DataConfig CheckpointUploadMode")
    | under(
        "ray.train.torch",
        "TorchTrainer TorchConfig TorchCheckpoint prepare_model prepare_data_loader get_device "
        "get_devices prepare_optimizer accelerate backward enable_reproducibility",
    )
    | under("ray.train.collective", "barrier broadcast_from_rank_zero")
    | words("ray.train.data_parallel_trainer.DataParallelTrainer ray.air.session")
    | under(
        "ray.air.session",
        "get_world_rank get_local_rank get_node_rank get_world_size get_local_world_size",
    )
    | under(
        "ray.tune",
        "Tuner TuneConfig RunConfig report get_context get_checkpoint with_parameters "
        "with_resources choice grid_search uniform loguniform randint",
    ),
    gpu_sharing_trainers=under("ray.train", "TorchTrainer"),
    trainers=words("DataParallelTrainer TorchTrainer"),
    launch_words=words("Tuner tune"),
    report_words=words("report"),
    local_words=words(f"{_CONFIGS} TuneConfig"),
    rank_calls=members(_CONTEXTS, "get_world_rank get_local_rank get_node_rank")
    | under("ray.train", "world_rank local_rank"),
    world_size_calls=members(_CONTEXTS, "get_world_size") | {"ray.train.world_size"},
    shared_results=words("ray.train.collective.broadcast_from_rank_zero"),
    sync_calls=under("ray.train", "collective.barrier get_preemption_info") | {PREPARE_MODEL},
    seeders={"ray.train.torch.enable_reproducibility": EVERY_GENERATOR},
    multi_gpu_calls=under(
        "ray", "get_gpu_ids train.torch.get_devices get_runtime_context().get_accelerator_ids"
    ),
    file_readers=dict.fromkeys(
        under(
            "ray.data",
            "read_csv read_parquet read_json read_text read_images read_numpy read_binary_files",
        ),
        Parameter("paths", 0),
    ),
)
