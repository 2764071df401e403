"""What the wheels cannot say about Ray's changes: where names went, and from which release."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from raylint.knowledge import timeline, uncharted
from raylint.knowledge.known import KNOWN
from raylint.knowledge.library import under, words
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
CHECKPOINT_GETTERS = ("ray.train.get_checkpoint", f"{SESSION}.get_checkpoint")

STRICT_V2_FROM = (2, 51)
"""From here V2 checks the classes of its configs, and refuses Train's calls in a trial."""
USER_CALLBACKS_FROM = (2, 42)
DEFAULT_WORKER_COUNT_FROM = (2, 10)
V2_DEFAULT_SCALING_FROM = (2, 46)
"""Before this V2's TorchTrainer asks a missing scaling_config which backend to use."""
ELASTIC_WORKERS_FROM = (2, 55)
NO_LOCAL_MODE_FROM = (2, 61)
NO_DICT_CHECKPOINTS_FROM = (2, 7)
AIR_CHECKPOINT = "ray.air.Checkpoint"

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

V2_HOMES = {
    **dict.fromkeys(
        under("ray.train", "base_trainer.TrainingFailedError trainer.TrainingFailedError"),
        "ray.train.TrainingFailedError",
    ),
    "ray.train.torch.torch_trainer.TorchTrainer": "ray.train.torch.TorchTrainer",
    "ray.train.data_parallel_trainer.DataParallelTrainer": (
        "ray.train.v2.api.data_parallel_trainer.DataParallelTrainer"
    ),
}
"""These still give V1's class, which a V2 job does not raise or cannot use."""
REBUILDABLE_TRAINERS = {
    "ray.train.TorchTrainer": ("ray.train.torch.TorchTrainer", "torch_config"),
    "ray.train.DataParallelTrainer": (
        V2_HOMES["ray.train.data_parallel_trainer.DataParallelTrainer"],
        "backend_config",
    ),
}
"""By its usual name: where to import it from, and its keyword for a backend's config."""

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


RENAMED_KEYWORDS = {"local_dir": "storage_path", "ddp_kwargs": "parallel_strategy_kwargs"}
COSMETIC_KEYWORDS = frozenset({"verbose", "progress_reporter", "log_to_file"})
"""They change only what is printed, so a fix may drop them."""

OWN_LOOP_TRAINERS = under(
    "ray.train", "TorchTrainer TensorflowTrainer HorovodTrainer DataParallelTrainer"
)
"""They run the user's function, so Ray cannot make their checkpoints."""
SCHEDULERS_WITH_A_GOAL = words(
    "ASHAScheduler AsyncHyperBandScheduler HyperBandScheduler HyperBandForBOHB "
    "MedianStoppingRule PopulationBasedTraining PB2"
)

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

_FULLY_LISTED = under("ray", "train tune air tune.schedulers train.torch") | {
    name.rpartition(".")[0] for name in KNOWN.report_callbacks if name.startswith("ray.train.")
}
"""The packages that hold only what they export. A plain module also holds all that it imports."""
_UNLISTED = words("examples tests usage_lib DatasetCheckpointConfig torch tf ray")
"""These are in some of them, though the timeline leaves them out."""


def absence(dotted: str, release: Release) -> Absence | None:
    """As `timeline.absence`, with what its data does not say."""
    found = timeline.absence(dotted, release) or uncharted.absence(dotted, release)
    owner, method = ".".join(dotted.split(".")[:3]), "".join(dotted.split(".")[3:4])
    if found is None and owner in CHECKPOINT_CLASSES and method in LOST_CHECKPOINT_METHODS:
        return Absence(f"{owner}.{method}", raises=False, at_import=True)
    return found


def invention(dotted: str) -> Absence | None:
    """The first part of a name that no release has had, in a package whose exports are known."""
    for owner, name in pairwise(timeline.with_parents(dotted.partition("(")[0])):
        member = name.rpartition(".")[2]
        if owner not in _FULLY_LISTED or member.startswith("_") or member in _UNLISTED:
            continue
        if not timeline.holds(name, "module") and member not in timeline.words(owner, "has"):
            return Absence(name, raises=False, at_import=True)
    return None


def other_names(dotted: str, release: Release) -> Iterator[str]:
    """The names under which the release has the same thing, the best first."""
    for homes in _HOMES:
        for old in homes:
            if f"{dotted}.".startswith(f"{old}."):
                renamed = (home + dotted[len(old) :] for home in homes if home != old)
                yield from (name for name in renamed if timeline.is_offered(name, release))
