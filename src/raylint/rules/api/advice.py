"""What to do in place of a name or keyword that Ray no longer has."""

from __future__ import annotations

from fnmatch import fnmatchcase

from raylint.knowledge.known import KNOWN

_IN_A_TORCH_TRAINER = "run the framework's own trainer in a TorchTrainer's train function"
_INSTEAD = {
    "*Checkpoint.from_dict": "save to a folder and use Checkpoint.from_directory",
    "*Checkpoint.from_bytes": "save to a folder and use Checkpoint.from_directory",
    "*Checkpoint.to_dict": "load the files inside `with checkpoint.as_directory()`",
    "*Checkpoint.to_bytes": "load the files inside `with checkpoint.as_directory()`",
    "*Checkpoint.from_uri": "use Checkpoint(uri)",
    "*Checkpoint.*_preprocessor": "keep the preprocessor in the checkpoint's metadata",
    "*Trainer.*restore": "build the trainer again with the same name and storage_path to resume",
    "*Trainer.as_trainable": "tune a function that builds the trainer and fits it",
    "*Trainer.get_model": "use RayTrainReportCallback.get_model",
    "ray.train.get_context().get_trial_*": "use get_experiment_name(), or pass it in the config",
    "*.get_metadata": "pass it in the config",
    "ray.train.Trainer": "use TorchTrainer, or the trainer of your framework",
    "ray.train.world_rank": "use ray.train.get_context().get_world_rank()",
    "ray.train.local_rank": "use ray.train.get_context().get_local_rank()",
    "ray.train.world_size": "use ray.train.get_context().get_world_size()",
    "ray.train.save_checkpoint": "pass a checkpoint to report()",
    "ray.train.load_checkpoint": "use get_checkpoint()",
    "ray.tune.checkpoint_dir": "save to a temporary folder and pass it to report() as a checkpoint",
    "ray.tune.get_trial_*": "ask get_context() for it",
    "ray.train.torch.*accelerate": "use torch.autocast and torch.amp.GradScaler",
    "ray.train.torch.*prepare_optimizer": "use the optimizer as it is",
    "ray.train.torch.*backward": "call loss.backward()",
    "ray.train.*[Pp]redictor*": "load the model in a class that you give to Dataset.map_batches",
    "ray.train.rl*": "use RLlib directly",
    "ray.train.sklearn*": "fit the estimator in a Ray task or a Tune trainable",
    "*.DatasetConfig": "use ray.train.DataConfig",
    **dict.fromkeys(sorted(KNOWN.legacy_trainers), _IN_A_TORCH_TRAINER),
    "ray.train.data_parallel_trainer.DataParallelTrainer": (
        "import it from ray.train.v2.api.data_parallel_trainer"
    ),
    "ray.train.torch.torch_trainer.TorchTrainer": "import it from ray.train.torch",
    "ray.ml*": "use ray.train and ray.data",
}
_OWN_CHECKPOINTS = "report a checkpoint from the train function when you want one"
_OWN_LOOP = "train in a function, and pass that as train_loop_per_worker"
INSTEAD_OF_KEYWORD = {
    "trainer_resources": "remove trainer_resources, since the controller reserves nothing",
    "stop": "return from the train function to stop",
    "fail_fast": "use max_failures=0",
    "sync_config": "write artifacts to the checkpoint or to storage yourself",
    "checkpoint_frequency": _OWN_CHECKPOINTS,
    "checkpoint_at_end": _OWN_CHECKPOINTS,
    "resume_from_checkpoint": "pass the checkpoint in train_loop_config",
    "metadata": "pass the metadata in train_loop_config",
    "preprocessor": "transform the datasets before you pass them",
    "wrap_ddp": 'use parallel_strategy="ddp" or None',
    "label_column": _OWN_LOOP,
    "params": _OWN_LOOP,
    "num_boost_round": _OWN_LOOP,
}


def instead_of(name: str) -> str | None:
    return next((advice for each, advice in _INSTEAD.items() if fnmatchcase(name, each)), None)
