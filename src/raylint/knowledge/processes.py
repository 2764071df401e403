"""What a worker's process shares with the driver's, and what it does not."""

from __future__ import annotations

from typing import NamedTuple

from raylint.knowledge.library import Names, Parameter, under, words

INIT, SHUTDOWN = "ray.init", "ray.shutdown"
STAY_IN_PLACE = "RAY_CHDIR_TO_TRIAL_DIR"
"""At 0 it keeps Ray from moving a worker or trial to a folder of its own."""
WORKING_FOLDER_IS_SCRATCH_FROM = (2, 10)

VARIABLE_SETTERS = under("os", "environ.__setitem__ environ.setdefault putenv")
VARIABLE_UPDATE = "os.environ.update"
VARIABLE_GETTERS = under("os", "getenv environ.get environ.__getitem__ environ.__contains__")
RUNTIME_ENV_KEYWORDS = ("runtime_env", "worker_runtime_env", "job_config")
PARSING_DECORATORS = ("click.command", "click.group", "hydra.main")
"""A function with one of these parses `sys.argv` when it is called with no arguments."""
READ_BY_NCCL = r"NCCL_(?!DEBUG)\w+"
SET_BY_RAY = (
    *("RAY_", "TRAIN_", "TUNE_", "TORCHFT_", "TORCH_FR_", "NCCL_RAS_", "MASTER_", "CUDA_VISIBLE"),
    *("RANK", "LOCAL_RANK", "NODE_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE"),
)
"""How the names begin of the variables that Ray forwards to a worker, or sets there itself."""
FORWARDED_TO_TRIALS = words(
    "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SECURITY_TOKEN AWS_SESSION_TOKEN"
)
CONFIGURING_CALLS = (".login", ".set_tracking_uri", ".setup_mlflow", ".setup_wandb")
CONFIGURING_KEYWORDS = words("token use_auth_token cache_dir")
"""By these a library is told what it would otherwise read in a variable."""
SETS_UP_WORKERS = r"worker_process_setup_hook|register_pickle_by_value"

OPENERS = {
    **dict.fromkeys(words("builtins.open io.open codecs.open zipfile.ZipFile"), "file"),
    **dict.fromkeys(words("gzip.open bz2.open lzma.open"), "filename"),
    **dict.fromkeys(words("tarfile.open h5py.File"), "name"),
}
"""Calls whose first parameter, of this name, is a path and whose second is a mode."""
PATH_READERS = under("path", "open read_text read_bytes iterdir glob rglob")
EXISTENCE_TESTS = under("os.path", "exists isfile isdir") | under("path", "exists is_file is_dir")
FOLDER_MAKERS = words("os.makedirs os.mkdir path.mkdir")
OTHER_BASES = ("filesystem", "root_dir", "storage_options")
"""With one of these keywords a relative path does not start at the working folder."""
TOUCH_NO_FILE = (
    *("os.path.", "os.environ.", "os.getenv", "pathlib.", "str.", "dict.", "list.", "logging."),
    *(
        "builtins.",
        "torch.nn.",
        "torch.device",
        "ray.train.get_dataset_shard",
        "ray.air.session.get_dataset_shard",
    ),
)
METHODS_WITHOUT_FILES = words(
    "joinpath resolve absolute expanduser as_posix with_name with_suffix info debug warning format"
)
TRAIN_WITHOUT_FILES = words("sklearn")
FILE_FORMATS = words("csv json parquet text arrow")
"""The names with which `load_dataset` reads local files, and not those of a hub."""
FETCHING = (
    r"download|fetch|retrieve|extract(?:all)?$|unpack_|unzip|^sync$|^pull$|^clone_|^prepare_data$"
)
"""Found in the name of a call that may leave files in the working folder without naming them."""
WEIGHT_METHODS = words("save_pretrained save_model save_checkpoint save_weights")
"""Methods that save a model at their first argument."""
PICKLERS = {
    "joblib.dump": (Parameter("value", 0), Parameter("filename", 1)),
    "pickle.dump": (Parameter("obj", 0), Parameter("file", 1)),
}
OUTPUT_KEYWORDS = ("output_dir", "dirpath", "default_root_dir")
KEEPING = r"^chdir$|^remote$|upload|push_to|log_model|log_artifact|^save$"
"""Found in the last name of a call that may keep a model elsewhere."""


class Tracker(NamedTuple):
    """An experiment tracker, whose open run belongs to one process."""

    name: str
    start: str
    end: str
    variable: str
    """Gives a process the run to log to, if any does."""
    loggers: Names
    openers: str
    """A pattern for the names of all that may open a run."""
    outcome: str
    remedy: str


TRACKERS = (
    Tracker(
        "MLflow",
        "mlflow.start_run",
        "mlflow.end_run",
        "MLFLOW_RUN_ID",
        under(
            "mlflow",
            "log_metric log_metrics log_param log_params log_artifact log_artifacts log_dict "
            "log_text log_figure set_tag set_tags pytorch.log_model",
        ),
        r"start_run|setup_mlflow",
        "logs to a new run",
        "pass the run's id in the config, and call mlflow.start_run(run_id=...) first",
    ),
    Tracker(
        "W&B",
        "wandb.init",
        "wandb.finish",
        "",
        under("wandb", "log watch save log_artifact config.update"),
        r"wandb\.init|^init$|setup_wandb|WandbLogger|init_trackers|Trainer\(\)\.train$",
        "raises an error",
        "call wandb.init() there first",
    ),
)
