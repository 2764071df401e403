"""Checkpoints, the files in them, and the metrics that go with them."""

from __future__ import annotations

import re

from raylint.knowledge.known import KNOWN
from raylint.knowledge.library import Parameter, under, words

CHECKPOINT_MAKERS = frozenset(
    f"{package}.Checkpoint{maker}"
    for package in ("ray.train", "ray.tune", "ray.air")
    for maker in ("", ".from_directory")
) | {"ray.train.torch.TorchCheckpoint.from_directory"}
GET_CHECKPOINT = frozenset(
    f"{package}.get_checkpoint" for package in ("ray.train", "ray.tune", "ray.air.session")
)
WAITS_FOR_UPLOADS = "ray.train.get_all_reported_checkpoints"
RUN_CONFIGS = ("ray.train.RunConfig", "ray.tune.RunConfig", "ray.air.RunConfig")
CHECKPOINT_OPENERS = ("as_directory", "to_directory")
REMOTE_FILE_SYSTEM = re.compile(r"(?:pyarrow\.fs|s3fs|gcsfs|adlfs)\.(?!Local)\w+FileSystem")
REMOTE_URI = re.compile(r"(?!file:|local:)\w+://")
REPORTING_CALLBACK = re.compile(r"ray\..*Report\w*Callback")

STORAGE_PATH_IS_URI_FROM = (2, 7)
TENSOR_METRICS_REJECTED_FROM = (2, 3)
V2_REJECTS_TENSOR_METRICS_FROM = (2, 48)
"""Before, V2 fails on one only when it comes to store it with a checkpoint."""
TENSOR_RETURNS_REJECTED_FROM = (2, 56)

AUTOMATIC_METRICS = frozenset(
    {
        *("training_iteration", "time_total_s", "time_this_iter_s", "timestamp", "date", "done"),
        *("time_since_restore", "iterations_since_restore", "timesteps_since_restore", "pid"),
        *("timesteps_total", "episodes_total", "hostname", "node_ip", "trial_id", "config"),
        *("experiment_tag", "checkpoint_dir_name", "should_checkpoint", "_metric"),
        "neg_mean_loss",
    }
)
"""What Tune, and Train V1 through it, adds to each report."""

GET_TEMP_DIR = "tempfile.gettempdir"
TEMP, WORKING, HOME = "/tmp", ".", "~"
SPECIAL_FOLDERS = {
    GET_TEMP_DIR: TEMP,
    "os.getcwd": WORKING,
    "pathlib.Path.cwd": WORKING,
    "pathlib.Path.home": HOME,
}
"""How the folder that each of these calls gives is spelled."""
FOLDER_VARIABLES = {"HOME": HOME, "TMPDIR": TEMP}
WHOLE_FOLDERS = {TEMP: "temp", "/var/tmp": "temp", WORKING: "working", HOME: "home"}


WEIGHT_SAVERS = {
    "torch.save": (Parameter("obj", 0), Parameter("f", 1)),
    "safetensors.torch.save_file": (Parameter("tensors", 0), Parameter("filename", 1)),
}
"""What each saves, and where."""
WEIGHT_LOADERS = {
    "torch.load": Parameter("f", 0),
    "safetensors.torch.load_file": Parameter("filename", 0),
}
FILE_WRITERS = {
    **{name: path for name, (_, path) in WEIGHT_SAVERS.items()},
    **dict.fromkeys(under("numpy", "save savez savez_compressed"), Parameter("file", 0)),
    **dict.fromkeys(under("shutil", "copy copy2 copyfile move"), Parameter("dst", 1)),
    "numpy.savetxt": Parameter("fname", 0),
    "joblib.dump": Parameter("filename", 1),
    "torch.jit.save": Parameter("f", 1),
    "torch.onnx.export": Parameter("f", 2),
    "safetensors.torch.save_model": Parameter("filename", 1),
    **KNOWN.file_writers,
}
"""These write on whichever rank calls them. A framework's own savers choose a rank, or a shard."""
PATH_WRITERS = under("path", "write_text write_bytes")

SCORE_ATTRIBUTE = Parameter("checkpoint_score_attribute", 1)
SCORE_ORDER = Parameter("checkpoint_score_order", 2)
CHECKPOINT_MEMBERS = words(
    "checkpoint best_checkpoints get_best_checkpoint best_checkpoint get_last_checkpoint"
)
"""Where a result, or what `tune.run` gives, has its checkpoints."""
FINDS_CHECKPOINT = GET_CHECKPOINT | {WAITS_FOR_UPLOADS, "ray.train.load_checkpoint"}
METADATA_FILE = ".metadata.json"
"""What `set_metadata` writes into a checkpoint."""
EARLIER_RESULT = re.compile(r"ray\.\w+(\.result)?\.Result\.from_path")
POPULATION_SCHEDULERS = words("PopulationBasedTraining PB2")
STOPPING_SCHEDULERS = words("ASHAScheduler AsyncHyperBandScheduler MedianStoppingRule")
PAUSING_SCHEDULERS = words("HyperBandScheduler HyperBandForBOHB")
"""These stop trials too, but fail where the others pass over a result that lacks their key."""
CREATE_SCHEDULER = "ray.tune.create_scheduler"
SCHEDULERS_BY_NAME = {
    **dict.fromkeys(words("async_hyperband asynchyperband"), "AsyncHyperBandScheduler"),
    **dict.fromkeys(words("median_stopping_rule medianstopping"), "MedianStoppingRule"),
    "hyperband": "HyperBandScheduler",
    "hb_bohb": "HyperBandForBOHB",
    "pbt": "PopulationBasedTraining",
    "pb2": "PB2",
}
"""Those that stop or restart trials. Ray has no name "asha"."""
SAVE_METHOD, LOAD_METHOD = "save_checkpoint", "load_checkpoint"
RESTORED_CHECKPOINT = "ray.tune.Trainable().checkpoint"
"""Stands for the checkpoint whose folder Tune gives to a `Trainable`'s `LOAD_METHOD`."""
TRAINABLES_GET_FOLDERS_FROM = (2, 7)
"""Before, `LOAD_METHOD` got whatever path `SAVE_METHOD` had returned."""
METRICS_ONLY_CALLBACK = "ray.tune.TuneReportCallback"
CALLBACK_FILES_SETTLED_FROM = (2, 10)
SHARED_STORAGE_NEEDED_FROM = (2, 7)
"""Before, Ray copied checkpoints to the head node by itself."""
STORAGE_VARIABLE = "RAY_STORAGE"
DEFAULT_STORAGE = "~/ray_results"
FILE_PROBES = (
    under("os.path", "exists isfile isdir lexists")
    | under("path", "exists is_file is_dir glob rglob iterdir")
    | words("os.listdir os.scandir os.walk os.access glob.glob glob.iglob")
)
