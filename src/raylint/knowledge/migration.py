"""What the wheels cannot say about Ray's changes: where names went, and what to do instead."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase

from raylint.knowledge import timeline
from raylint.knowledge.known import KNOWN
from raylint.knowledge.library import under
from raylint.knowledge.timeline import Absence, Release

CONFIG_CLASSES = ("ScalingConfig", "RunConfig", "CheckpointConfig", "FailureConfig")
SESSION = "ray.air.session"
SESSION_FUNCTIONS = ("report", "get_checkpoint", "get_dataset_shard")
"""`ray.train` has these under the same names."""
CONTEXT_METHODS = (
    *("get_world_rank", "get_local_rank", "get_node_rank", "get_world_size"),
    *("get_local_world_size", "get_experiment_name"),
)
"""The functions of `ray.air.session` that are methods of `ray.train.get_context()` under V2."""
TRIAL_METHODS = (
    *("get_trial_name", "get_trial_id", "get_trial_dir", "get_trial_resources"),
    *("get_experiment_name", "get_storage"),
)
"""What `ray.tune.get_context()` can answer."""
REPORTS = frozenset({"ray.train.report", "ray.tune.report", f"{SESSION}.report"})

STRICT_V2_FROM = (2, 51)
"""From here V2 checks the classes of its configs, and refuses Train's calls in a trial."""
USER_CALLBACKS_FROM = (2, 42)
ELASTIC_WORKERS_FROM = (2, 55)
NO_LOCAL_MODE_FROM = (2, 61)
NO_DICT_CHECKPOINTS_FROM = (2, 8)

_HOMES = [
    # One thing under each name that it has had, the best first. A module brings its members.
    *(
        (f"ray.train.{name}", f"ray.air.{name}", f"ray.air.config.{name}", f"ray.tune.{name}")
        for name in CONFIG_CLASSES
    ),
    *((f"ray.train.{name}", f"{SESSION}.{name}", f"ray.tune.{name}") for name in SESSION_FUNCTIONS),
    (
        *("ray.train.Checkpoint", "ray.air.Checkpoint", "ray.air.checkpoint.Checkpoint"),
        *("ray.tune.Checkpoint", "ray.ml.Checkpoint", "ray.ml.checkpoint.Checkpoint"),
    ),
    ("ray.train.Result", "ray.air.Result", "ray.tune.Result"),
    ("ray.train.get_context", "ray.tune.get_context"),
    ("ray.tune.SyncConfig", "ray.train.SyncConfig"),
    ("ray.air.integrations", "ray.air.callbacks"),
    *(
        (f"ray.air.integrations.{name}", f"ray.tune.integration.{name}")
        for name in ("wandb", "mlflow", "comet")
    ),
    ("ray.tune.search", "ray.tune.suggest"),
    ("ray.tune.search", "ray.tune.suggest.suggestion"),
    ("ray.tune.search.sample", "ray.tune.sample"),
    ("ray.tune.experiment.trial", "ray.tune.trial"),
    ("ray.train.torch", "ray.ml.train.integrations.torch"),
    ("ray.train.tensorflow", "ray.ml.train.integrations.tensorflow"),
    ("ray.air", "ray.ml"),
]

CHECKPOINT_CLASSES = ("ray.train.Checkpoint", "ray.tune.Checkpoint")
LOST_CHECKPOINT_METHODS = frozenset(
    {
        *("from_dict", "to_dict", "from_bytes", "to_bytes", "from_uri", "to_uri"),
        *("from_checkpoint", "from_object_ref", "to_object_ref", "get_internal_representation"),
        *("get_preprocessor", "set_preprocessor"),
    }
)
"""`ray.air.Checkpoint` had these, and the classes that replaced it never did."""
CHECKPOINT_ENDINGS = (
    *(".get_checkpoint()", ".get_best_checkpoint()", ".checkpoint", ".best_checkpoint"),
    *(".Checkpoint()", ".Checkpoint.from_directory()"),
)
"""A value of Ray's whose type name ends like this is a checkpoint."""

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

RENAMED_KEYWORDS = {"local_dir": "storage_path", "ddp_kwargs": "parallel_strategy_kwargs"}
COSMETIC_KEYWORDS = frozenset({"verbose", "progress_reporter", "log_to_file"})
"""They change only what is printed, so a fix may drop them."""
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

TUNE_CALLBACK_HOMES = ("ray.tune.", "ray.air.integrations.", "ray.air.callbacks.")
TRAIN_CALLBACK_HOME = "ray.tune.integration.ray_train."

SAMPLERS = under(
    "ray.tune",
    "choice grid_search sample_from uniform quniform loguniform qloguniform "
    "randint qrandint lograndint qlograndint randn qrandn",
)

UNCHARTED_LOADERS = (
    *("ray.rllib", "ray.serve", "ray.llm", "ray.data.llm", "ray.data.preprocessors"),
    *("ray.workflow", "flaml", "ludwig", "tune_sklearn", "syne_tune", "horovod.ray", "bigdl"),
)
"""Importing these may load any of Ray's libraries, as may a package with "ray" in its name."""


def absence(dotted: str, release: Release) -> Absence | None:
    """As `timeline.absence`, with the methods that no release of the new checkpoints had."""
    found = timeline.absence(dotted, release)
    owner, method = ".".join(dotted.split(".")[:3]), "".join(dotted.split(".")[3:4])
    if found is None and owner in CHECKPOINT_CLASSES and method in LOST_CHECKPOINT_METHODS:
        return Absence(f"{owner}.{method}", raises=False, at_import=True)
    return found


def other_names(dotted: str, release: Release) -> Iterator[str]:
    """The names under which the release has the same thing, the best first."""
    for homes in _HOMES:
        for old in homes:
            if f"{dotted}.".startswith(f"{old}."):
                renamed = (home + dotted[len(old) :] for home in homes if home != old)
                yield from (name for name in renamed if timeline.is_offered(name, release))


def instead_of(name: str) -> str | None:
    return next((advice for each, advice in _INSTEAD.items() if fnmatchcase(name, each)), None)
