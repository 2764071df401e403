"""Lightning and its Fabric, under each of their package names, and Ray's bridge to them."""

from __future__ import annotations

from raylint.knowledge.library import Hooks, Library, Role, members, under, words

TRAINER = "lightning.Trainer()"
FABRIC = "lightning.Fabric()"
LIGHTNING_MODULE = "lightning.LightningModule()"
_BRIDGE = "ray.train.lightning"
_STATES = (TRAINER, f"{TRAINER}.strategy", FABRIC, LIGHTNING_MODULE)
_STEPS = words("training_step validation_step test_step predict_step")

HOOKS = Hooks(
    # `prepare_data` is left out: only one rank calls it.
    once=(
        *("setup", "configure_model", "configure_optimizers", "configure_callbacks"),
        *("train_dataloader", "val_dataloader", "test_dataloader", "predict_dataloader"),
    ),
    repeated=_STEPS
    | words("teardown training_epoch_end validation_epoch_end _on_epoch_end _save_checkpoint"),
    given_a_batch=_STEPS,
    callback_parameters=("trainer", "pl_module"),
)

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
    rank_attributes=members(_STATES, "global_rank local_rank node_rank"),
    world_size_attributes=members({*_STATES} - {LIGHTNING_MODULE}, "world_size"),
    is_first_attributes=members(_STATES, "is_global_zero"),
    rank_zero_decorators=words("lightning.rank_zero_only"),
    barriers=members(_STATES, "barrier"),
    shared_results=members(
        _STATES, "all_gather all_reduce reduce broadcast reduce_boolean_decision"
    ),
    sync_calls=under(TRAINER, "fit validate test save_checkpoint"),
    sync_attributes=under(TRAINER, "log_dir"),
    unsynced_managers=words("no_backward_sync"),
    loops=dict.fromkeys(under(TRAINER, "fit validate test predict"), HOOKS),
    report_callbacks=under(_BRIDGE, "RayTrainReportCallback"),
    module_classes=words(r"lightning\.LightningModule"),
    attribute_types=dict.fromkeys(
        members((LIGHTNING_MODULE, "lightning.LightningDataModule()"), "trainer"), TRAINER
    ),
    gives_first_argument=under(_BRIDGE, "prepare_trainer"),
    dicts_of_tensors=under(TRAINER, "callback_metrics logged_metrics"),
    plainly_pickled_prefixes=under("lightning", "LightningModule LightningDataModule Callback"),
    gpu_keywords=dict.fromkeys(under("lightning", "Trainer Fabric"), "accelerator"),
    legacy_trainers=under("*", "LightningTrainer LightningConfigBuilder"),
)
