"""What to do in place of a name or keyword that Ray no longer has."""

from __future__ import annotations

from fnmatch import fnmatchcase

from raylint.knowledge.known import KNOWN

_IN_A_TORCH_TRAINER = (
    "run the framework's own trainer in a TorchTrainer's train function, with Ray's "
    "prepare_trainer() and RayTrainReportCallback where Ray has them for it"
)
_IN_A_FOLDER = "save to a temporary folder, and give report() Checkpoint.from_directory() of that"
TUNE_A_FUNCTION = (
    "tune a function that builds the trainer from its config and fits it, with a "
    "TuneReportCallback in the trainer's RunConfig so that Tune gets the reports"
)
_INSTEAD = {
    "*Checkpoint.from_dict": "save to a folder and use Checkpoint.from_directory",
    "*Checkpoint.from_bytes": "save to a folder and use Checkpoint.from_directory",
    "*Checkpoint.to_dict": "load the files inside `with checkpoint.as_directory()`",
    "*Checkpoint.to_bytes": "load the files inside `with checkpoint.as_directory()`",
    "*Checkpoint.from_uri": "use Checkpoint(uri)",
    "*Checkpoint.*_preprocessor": "keep the preprocessor in the checkpoint's metadata",
    "*Trainer.*restore": (
        "to resume, build the trainer again with the same name and storage_path, and load "
        "ray.train.get_checkpoint() in the train function"
    ),
    "*Trainer.as_trainable": TUNE_A_FUNCTION,
    "*Trainer.get_model": "use RayTrainReportCallback.get_model",
    "ray.train.get_context().get_trial_dir": (
        "save to a temporary folder that you report as a checkpoint, or pass a shared folder in "
        "train_loop_config"
    ),
    "ray.train.get_context().get_trial_*": "pass what you need in train_loop_config",
    "*.get_metadata": "pass it in the config",
    "ray.train.Trainer": "use TorchTrainer, or the trainer of your framework",
    "ray.train.world_rank": "use ray.train.get_context().get_world_rank()",
    "ray.train.local_rank": "use ray.train.get_context().get_local_rank()",
    "ray.train.world_size": "use ray.train.get_context().get_world_size()",
    "ray.train.save_checkpoint": _IN_A_FOLDER,
    "ray.train.load_checkpoint": "load the files of get_checkpoint(), if that is not None",
    "ray.tune.checkpoint_dir": _IN_A_FOLDER,
    "ray.tune.get_trial_*": "ask get_context() for it",
    "ray.train.torch.*accelerate": "use torch.autocast and torch.amp.GradScaler",
    "ray.train.torch.*prepare_optimizer": "use the optimizer itself, through a GradScaler for amp",
    "ray.train.torch.*backward": "call loss.backward(), through a GradScaler for amp",
    "ray.train.*[Pp]redictor*": "load the model in a class that you give to Dataset.map_batches",
    "ray.train.rl*": "use RLlib directly",
    "ray.train.sklearn*": "fit the estimator in a Ray task or a Tune trainable",
    "*Checkpoint.uri": "use its path, together with its filesystem if it is not local",
    "*.Result.log_dir": "use its path, which is a string and may be remote",
    "*.Result.config": "keep the train_loop_config that you gave the trainer",
    "ray.data.Dataset.to_torch": "use iter_torch_batches(), whose batches are dicts of columns",
    "ray.data.Dataset.fully_executed": "use materialize()",
    "ray.data.Dataset.lazy": "leave the call out, since every dataset is lazy",
    "ray.data.Dataset.window": "leave the call out, since every dataset is streamed",
    **dict.fromkeys(
        ("ray.data.Dataset.repeat", "ray.data.DataIterator.iter_epochs"),
        "iterate over the dataset or shard again in each epoch",
    ),
    "ray.data.read_parquet_bulk": "use read_parquet()",
    "ray.data.range_table": 'use range(), whose column is "id"',
    "ray.data.preprocessors.BatchMapper": "give its function and batch_format to map_batches()",
    "*.DatasetConfig": "use ray.train.DataConfig",
    **dict.fromkeys(sorted(KNOWN.legacy_trainers), _IN_A_TORCH_TRAINER),
    "ray.train.data_parallel_trainer.DataParallelTrainer": (
        "import it from ray.train.v2.api.data_parallel_trainer"
    ),
    "ray.train.torch.torch_trainer.TorchTrainer": "import it from ray.train.torch",
    "ray.ml*": "use ray.train and ray.data",
}
_OWN_LOOP = (
    "use those arguments in a train function of your own, with the library's "
    "RayTrainReportCallback, and pass that as train_loop_per_worker"
)
INSTEAD_OF_KEYWORD = {
    "trainer_resources": "remove trainer_resources, since the controller reserves nothing",
    "stop": "move the test for stop into the train function, so that all ranks return together",
    "fail_fast": "replace fail_fast by max_failures=0",
    "sync_config": (
        "drop sync_config once its upload_dir is the storage_path and any artifacts are saved in "
        "the checkpoint"
    ),
    "upload_dir": "move upload_dir's URI to the storage_path of the RunConfig or tune.run()",
    "syncer": "replace syncer by a storage_path, with a storage_filesystem if it needs one",
    "checkpoint_frequency": (
        "drop checkpoint_frequency once the train function reports a checkpoint that often"
    ),
    "checkpoint_at_end": "drop checkpoint_at_end once the last report() has a checkpoint",
    "chdir_to_trial_dir": "drop chdir_to_trial_dir, and for False set RAY_CHDIR_TO_TRIAL_DIR=0",
    "resume_from_checkpoint": (
        "move that checkpoint to train_loop_config, and load it in the train function whenever "
        "get_checkpoint() gives None"
    ),
    "metadata": "move metadata to train_loop_config, and give it to Checkpoint.set_metadata()",
    "preprocessor": "fit the preprocessor yourself, and pass the datasets that it transforms",
    "callbacks": "replace Tune's callbacks by logging from rank 0, or by a ray.train.UserCallback",
    "prefetch_blocks": "drop prefetch_blocks, and use prefetch_batches where you iterate by batch",
    "prefetch_batches": "remove prefetch_batches, which only iteration by batch has",
    "scaling_config": "give scaling_config to the trainer",
    "wrap_ddp": 'replace wrap_ddp by parallel_strategy="ddp" for True or None for False',
    **dict.fromkeys(("label_column", "params", "num_boost_round", "dmatrix_params"), _OWN_LOOP),
}


def instead_of_keyword(keyword: str) -> str:
    """For one that does more than print."""
    unknown = f"find another way to get what {keyword} did, and then remove it"
    return INSTEAD_OF_KEYWORD.get(keyword, unknown)


def instead_of(name: str) -> str | None:
    return next((advice for each, advice in _INSTEAD.items() if fnmatchcase(name, each)), None)
