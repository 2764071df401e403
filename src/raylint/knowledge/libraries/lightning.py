"""Lightning and its Fabric, under each of their package names, and Ray's bridge to them."""

from __future__ import annotations

from raylint.knowledge.library import (
    Hooks,
    Library,
    OwnLoop,
    Parameter,
    Role,
    in_order,
    members,
    under,
    words,
)

TRAINER = "lightning.Trainer()"
FABRIC = "lightning.Fabric()"
LIGHTNING_MODULE = "lightning.LightningModule()"
PACKAGE, OLD_PACKAGE = "lightning", "pytorch_lightning"
DISTRIBUTIONS = ("lightning", "pytorch-lightning")
"""What installs each. It matters whether a project asks for them, in whatever version."""
_BRIDGE = "ray.train.lightning"
LOGS = under(LIGHTNING_MODULE, "log log_dict")
SCHEDULERS = f"{LIGHTNING_MODULE}.lr_schedulers"
TRAINING_STEP, CONFIGURE_OPTIMIZERS = "training_step", "configure_optimizers"
SAMPLER_FLAGS = ("use_distributed_sampler", "replace_sampler_ddp")
PREPARE_TRAINER = f"{_BRIDGE}.prepare_trainer"
RAY_ENVIRONMENT = f"{_BRIDGE}.RayLightningEnvironment"
DEFAULT_ENVIRONMENT = "lightning.LightningEnvironment"
STRATEGIES = {
    name.lower(): (f"lightning.{name}Strategy", f"{_BRIDGE}.Ray{name}Strategy")
    for name in ("DDP", "FSDP")
}
"""Those with a process on each device, by their names' first word, each with Ray's subclass."""
SINGLE_DEVICE = "lightning.SingleDeviceStrategy"
LAUNCHING_WORDS = ("spawn", "fork", "notebook")
"""With one of these in its name or its `start_method`, a strategy always starts processes."""
PREFERS_NEW_PACKAGE_FROM = {f"{_BRIDGE}.": (2, 8), "ray.tune.": (2, 11)}
"""The Ray from which the classes below each module derive from `PACKAGE`, if that is installed."""
RAY_CALLBACKS = under(_BRIDGE, "RayTrainReportCallback") | under(
    "ray.tune", "TuneReportCallback TuneReportCheckpointCallback TuneCallback"
)
_STATES = (TRAINER, f"{TRAINER}.strategy", FABRIC, LIGHTNING_MODULE)

# `prepare_data` is left out: only one rank calls it.
_SETUP = "configure_callbacks setup configure_sharded_model configure_model"
_TRANSFER = "on_before_batch_transfer on_after_batch_transfer"
_STEPS = words("training_step validation_step test_step predict_step")


def _evaluation(stage: str) -> tuple[str, ...]:
    return in_order(
        f"on_{stage}_start on_{stage}_epoch_start {_TRANSFER} on_{stage}_batch_start {stage}_step "
        f"on_{stage}_batch_end {stage}_epoch_end on_{stage}_epoch_end on_{stage}_end"
    )


def _hooks(before: str, repeated: tuple[str, ...], after: str = "") -> Hooks:
    start, end = in_order(f"{_SETUP} {before}"), in_order(f"{after} teardown")
    return Hooks(start, repeated, end, frozenset(), _STEPS, ("trainer", "pl_module"))


_FIT = _hooks(
    "configure_optimizers on_fit_start on_load_checkpoint train_dataloader val_dataloader "
    "on_sanity_check_start on_sanity_check_end on_train_start",
    (
        *in_order(
            "on_train_epoch_start on_train_batch_start training_step on_before_zero_grad "
            "on_before_backward on_after_backward on_before_optimizer_step on_train_batch_end"
        ),
        *_evaluation("validation"),
        *in_order("training_epoch_end on_train_epoch_end on_epoch_end on_save_checkpoint"),
    ),
    "on_train_end on_fit_end",
)
_LOOPS = {
    f"{TRAINER}.fit": _FIT,
    f"{TRAINER}.validate": _hooks("val_dataloader", _evaluation("validation")),
    f"{TRAINER}.test": _hooks("test_dataloader", _evaluation("test")),
    f"{TRAINER}.predict": _hooks("predict_dataloader", _evaluation("predict")),
}
LOADER_OF_STEP = {
    ("fit", "training_step"): (Parameter("train_dataloaders", 1), "train_dataloader"),
    ("fit", "validation_step"): (Parameter("val_dataloaders", 2), "val_dataloader"),
    ("validate", "validation_step"): (Parameter("dataloaders", 1), "val_dataloader"),
    ("test", "test_step"): (Parameter("dataloaders", 1), "test_dataloader"),
    ("predict", "predict_step"): (Parameter("dataloaders", 1), "predict_dataloader"),
}
"""For a loop and a step: the loop's parameter, or else the hook, that supplies the batches."""
BATCH_CHANGERS = in_order(f"{_TRANSFER} transfer_batch_to_device")
CHECKPOINT_CALLBACK = "lightning.ModelCheckpoint"
OWN_METRICS = ("epoch", "step")
"""What Ray's callback reports besides what was logged."""
SILENT_CALLBACKS = in_order(
    "Checkpoint() EarlyStopping() ProgressBar() ModelSummary() DeviceStatsMonitor() "
    "lightning.Timer() GradientAccumulationScheduler() WeightAveraging() ModelPruning()"
)
"""How the names end of the callbacks that are known to add nothing to the trainer's metrics."""
RATE_MONITOR, RATE_KEYS = "lightning.LearningRateMonitor()", "lr-*"
"""It adds those keys, and those that begin with the `name` that a scheduler is given."""

LIBRARY = Library(
    packages=dict.fromkeys(("lightning", "lightning_fabric", "pytorch_lightning"), Role.FRAMEWORK),
    aliases={
        **dict.fromkeys(
            words("lightning pytorch_lightning lightning_fabric lightning_utilities"), "lightning"
        ),
        _BRIDGE: _BRIDGE,
    },
    star_exports=under(
        _BRIDGE,
        "prepare_trainer RayDDPStrategy RayFSDPStrategy RayLightningEnvironment "
        "RayTrainReportCallback",
    ),
    rank_attributes=members(_STATES, "global_rank local_rank node_rank")
    | {"lightning.rank_zero_only.rank"},
    world_size_attributes=members({*_STATES} - {LIGHTNING_MODULE}, "world_size"),
    is_first_attributes=members(_STATES, "is_global_zero"),
    rank_zero_decorators=words("lightning.rank_zero_only"),
    barriers=members(_STATES, "barrier"),
    shared_results=members(
        _STATES, "all_gather all_reduce reduce broadcast reduce_boolean_decision"
    ),
    sync_calls=frozenset(_LOOPS)
    | under(TRAINER, "save_checkpoint")
    | under(FABRIC, "save load backward rank_zero_first"),
    sync_attributes=under(TRAINER, "log_dir"),
    unsynced_managers=words("no_backward_sync"),
    loops=_LOOPS,
    report_callbacks={f"{_BRIDGE}.RayTrainReportCallback": "on_train_epoch_end"},
    checkpoint_files={
        f"{_BRIDGE}.RayTrainReportCallback": "checkpoint.ckpt",
        "ray.tune.integration.pytorch_lightning.TuneReportCheckpointCallback": "checkpoint",
    },
    resuming_parameters={f"{TRAINER}.fit": Parameter("ckpt_path", 4)},
    module_classes=words(r"lightning\.LightningModule"),
    attribute_types=dict.fromkeys(
        members((LIGHTNING_MODULE, "lightning.LightningDataModule()"), "trainer"), TRAINER
    ),
    gives_first_argument=under(_BRIDGE, "prepare_trainer"),
    dicts_of_tensors=under(TRAINER, "callback_metrics logged_metrics"),
    plainly_pickled_prefixes=under("lightning", "LightningModule LightningDataModule Callback"),
    single_gpu_calls=under(_BRIDGE, "RayDDPStrategy RayFSDPStrategy"),
    gpu_keywords=dict.fromkeys(under("lightning", "Trainer Fabric"), "accelerator"),
    command_line_parsers={"lightning.LightningCLI": Parameter("args", 10)},
    gpu_sharing_trainers=under("ray.train", "LightningTrainer"),
    trainers=words("LightningTrainer"),
    own_loop_trainers={"ray.train.LightningTrainer": OwnLoop(None, "lightning_config")},
    needing_a_worker=under(_BRIDGE, "RayTrainReportCallback RayTrainReportCallback().__init__"),
    legacy_trainers=under("*", "LightningTrainer LightningConfigBuilder"),
)
