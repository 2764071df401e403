"""A before-and-after example for each thing that a migration leaves to the user."""

from __future__ import annotations

import re
from typing import NamedTuple


class Example(NamedTuple):
    before: str
    after: str


_IN_A_FOLDER = """with tempfile.TemporaryDirectory() as folder:
    torch.save(state, os.path.join(folder, "state.pt"))
    train.report(metrics, checkpoint=train.Checkpoint.from_directory(folder))"""

CHECKPOINT_FILES = Example(
    "state = checkpoint.to_dict()",
    """with checkpoint.as_directory() as folder:
    state = torch.load(os.path.join(folder, "state.pt"))""",
)
CHECKPOINT_WRITING = Example(
    "session.report(metrics, checkpoint=a_checkpoint(state))", _IN_A_FOLDER
)
TRIAL_ACCESSOR = Example(
    "run_id = session.get_trial_id()",
    """run_id = config["run_id"]
TorchTrainer(train_func, train_loop_config={"run_id": uuid.uuid4().hex})""",
)
TWO_SIDES = Example(
    """def log(metrics):
    session.report(metrics)""",
    """def log(metrics, report):  # train.report in a worker, tune.report in a trial, else print
    report(metrics)""",
)
SESSION_AS_A_VALUE = Example(
    "rank_of = session.get_world_rank", "rank_of = lambda: train.get_context().get_world_rank()"
)
SHARED_CONFIG = Example(
    """config = RunConfig(name="run")
TorchTrainer(train_func, run_config=config), Tuner(objective, run_config=config)""",
    """TorchTrainer(train_func, run_config=train.RunConfig(name="run"))
Tuner(objective, run_config=tune.RunConfig(name="search"))""",
)
CONFIG_ARGUMENTS = Example(
    "RunConfig(**settings)", 'RunConfig(name=settings["name"], storage_path=settings["path"])'
)
CONFIG_MEMBER = Example(
    "run_config.verbose = 0", 'logging.getLogger("ray.train").setLevel(logging.WARNING)'
)
STORAGE = Example(
    'RunConfig(local_dir="runs", sync_config=SyncConfig(upload_dir="s3://bucket/runs"))',
    'RunConfig(storage_path="s3://bucket/runs")',
)
RESULTS_VARIABLE = Example(
    'os.environ["RAY_AIR_LOCAL_CACHE_DIR"] = folder', "RunConfig(storage_path=folder)"
)
TUNED_TRAINER = Example(
    'Tuner(trainer, param_space={"train_loop_config": space})',
    """def trial(config):
    name = tune.get_context().get_trial_id()
    run_config = train.RunConfig(name=name, callbacks=[TuneReportCallback()])
    TorchTrainer(train_func, train_loop_config=config, run_config=run_config).fit()
Tuner(trial, param_space=space, tune_config=TuneConfig(max_concurrent_trials=2))""",
)
PAUSING_SCHEDULER = Example(
    "TuneConfig(scheduler=PopulationBasedTraining(...))", "TuneConfig(scheduler=ASHAScheduler())"
)
TRIALS_CHECKPOINT = Example(
    "analysis.best_checkpoint", 'train.Checkpoint(analysis.best_result["checkpoint_path"])'
)
RESUMING = Example(
    "TorchTrainer(train_func, resume_from_checkpoint=start)",
    """TorchTrainer(train_func, train_loop_config={"start": start})
checkpoint = train.get_checkpoint() or config["start"]  # in train_func""",
)
RESTORING = Example(
    'TorchTrainer.restore("/runs/first")',
    'TorchTrainer(train_func, run_config=RunConfig(name="first", storage_path="/runs"))',
)
RUN_NAME = Example(
    """for fold in folds:
    TorchTrainer(train_func, run_config=RunConfig(name="run")).fit()""",
    """for fold in folds:
    TorchTrainer(train_func, run_config=RunConfig(name=f"run-{fold}")).fit()""",
)
DEFAULT_NAME = Example(
    """trainers = [TorchTrainer(train_func) for fold in folds]
results = [each.fit() for each in trainers]""",
    """for fold in folds:
    TorchTrainer(train_func, run_config=RunConfig(name=uuid.uuid4().hex)).fit()""",
)
FIT_IN_A_TASK = Example(
    "pool.submit(trainer.fit).result().metrics",
    "pool.submit(lambda: trainer.fit().metrics).result()",
)
MEMBER_BY_NAME = Example('getattr(result, "log_dir")', "result.log_dir")
PICKLED = Example("pickle.dump(checkpoint, file)", "pickle.dump(checkpoint.to_dict(), file)")
LATE_CHANGE = Example(
    """checkpoint = Checkpoint.from_dict(state)
state["step"] = step""",
    """state["step"] = step
checkpoint = Checkpoint.from_dict(state)""",
)
CHANGED_COPY = Example(
    'checkpoint.to_dict()["step"] = 0',
    'checkpoint = Checkpoint.from_dict({**checkpoint.to_dict(), "step": 0})',
)
ADDED_METRIC = Example(
    'result.metrics["timestamp"]',
    'train.report({"timestamp": time.time(), **metrics}, checkpoint=checkpoint)',
)
RESULT_CONFIG = Example('result.config["train_loop_config"]', "trainer.train_loop_config")
LAYOUT = Example(
    'glob.glob(f"{storage}/run/TorchTrainer_*/checkpoint_000002")',
    'train.Result.from_path(f"{storage}/run").checkpoint',
)
SPLITTING = Example(
    "TorchTrainer(train_func, datasets=datasets)",
    'TorchTrainer(train_func, datasets=datasets, dataset_config=DataConfig(["train"]))',
)
PRIVATE = Example(
    "from ray.air._internal.torch_utils import get_device",
    "from ray.train.torch import get_device",
)
SUBCLASS = Example(
    """class Mine(TorchTrainer):
    def setup(self): prepare()""",
    """prepare()
TorchTrainer(train_func)""",
)
OPTIONAL_CONFIG = Example("def train_func(config=None):", "def train_func(config):")
TRIAL_FOLDER = Example(
    """def objective(config, checkpoint_dir=None):
    with tune.checkpoint_dir(step) as folder: save(folder)""",
    """def objective(config):
    checkpoint = tune.get_checkpoint()
    tune.report(metrics, checkpoint=tune.Checkpoint.from_directory(folder))""",
)
CAUSE = Example("error.__cause__", "next(iter(error.worker_failures.values()))")
ALL_FILES = Example("raylint train.py --fix --unsafe-fixes", "raylint . --fix --unsafe-fixes")
RULES_OFF = Example('per-file-ignores = {"helpers.py" = ["RAY603"]}', "per-file-ignores = {}")
SILENCED = Example("session.report(metrics)  # noqa: RAY603", "session.report(metrics)")
VERSION_SWITCH = Example(
    """if OLD_RAY: session.report(metrics)
else: train.report(metrics)""",
    "train.report(metrics)",
)
TWO_KINDS = Example(
    "for each in (settings, result.checkpoint): print(each.to_dict())",
    "print(settings.to_dict())\nprint(result.checkpoint.to_dict())",
)
BY_HAND = Example(
    """from ray.air import ScalingConfig, session
session.report({"rank": session.get_world_rank()})""",
    """from ray import train
from ray.train import ScalingConfig
train.report({"rank": train.get_context().get_world_rank()})""",
)

_BY_MESSAGE = {
    r"LightGBMTrainer": Example(
        'LightGBMTrainer(label_column="y", params=params, num_boost_round=n, datasets=datasets)',
        """def train_func():
    rows = train.get_dataset_shard("train").materialize().to_pandas()
    data = lightgbm.Dataset(rows.drop(columns="y"), label=rows["y"])
    shared = {**params, "tree_learner": "data_parallel", **get_network_params()}
    lightgbm.train(shared, data, n, valid_sets=[data], callbacks=[RayTrainReportCallback()])
LightGBMTrainer(train_func, datasets=datasets)""",
    ),
    r"XGBoostTrainer\(\)": Example(
        'XGBoostTrainer(label_column="y", params=params, num_boost_round=n, datasets=datasets)',
        """def train_func():
    rows = train.get_dataset_shard("train").materialize().to_pandas()
    data = xgboost.DMatrix(rows.drop(columns="y"), label=rows["y"])
    xgboost.train(params, data, n, evals=[(data, "train")], callbacks=[RayTrainReportCallback()])
XGBoostTrainer(train_func, datasets=datasets)""",
    ),
    r"Trainer\.get_model|(?:XGBoost|LightGBM)Checkpoint": Example(
        "XGBoostTrainer.get_model(checkpoint)", "RayTrainReportCallback.get_model(checkpoint)"
    ),
    r"Lightning(?:Trainer|ConfigBuilder|Checkpoint)": Example(
        "LightningTrainer(lightning_config=builder.build())",
        """def train_func():
    trainer = Trainer(strategy=RayDDPStrategy(), plugins=[RayLightningEnvironment()],
                      callbacks=[RayTrainReportCallback()])
    prepare_trainer(trainer).fit(module, loader)
TorchTrainer(train_func)""",
    ),
    r"(?:Transformers|HuggingFace|Accelerate|Mosaic)Trainer": Example(
        "TransformersTrainer(trainer_init_per_worker=build)",
        """def train_func():
    trainer = build()
    trainer.add_callback(RayTrainReportCallback())
    prepare_trainer(trainer).train()
TorchTrainer(train_func)""",
    ),
    r"[Pp]redictor": Example(
        "BatchPredictor.from_checkpoint(checkpoint, TorchPredictor).predict(dataset)",
        """class Predict:
    def __init__(self): self.model = load(checkpoint)
    def __call__(self, batch): return {"predictions": self.model(batch)}
dataset.map_batches(Predict, concurrency=2)""",
    ),
    r"among its callbacks": Example(
        "RunConfig(callbacks=[MLflowLoggerCallback()])",
        """class Logger(train.UserCallback):
    def after_report(self, run_context, metrics, checkpoint):
        mlflow.log_metrics(metrics[0])
RunConfig(callbacks=[Logger()])""",
    ),
    r"\bstop\b": Example(
        'RunConfig(stop={"training_iteration": 10})',
        """for iteration in range(10):  # in train_func, alike on every rank
    train.report(metrics)""",
    ),
    r"metadata": Example(
        'TorchTrainer(train_func, metadata={"classes": classes})',
        """TorchTrainer(train_func, train_loop_config={"classes": classes})
checkpoint.set_metadata({"classes": config["classes"]})  # in train_func, before report()""",
    ),
    r"preprocessor|BatchMapper": Example(
        'TorchTrainer(train_func, datasets={"train": rows}, preprocessor=scaler)',
        'TorchTrainer(train_func, datasets={"train": scaler.fit_transform(rows)})',
    ),
    r"DatasetConfig": Example(
        'dataset_config={"train": DatasetConfig(split=True), "test": DatasetConfig(split=False)}',
        'dataset_config=DataConfig(datasets_to_split=["train"])',
    ),
    r"trainer_resources": Example(
        'ScalingConfig(num_workers=2, trainer_resources={"memory": size})',
        'ScalingConfig(num_workers=2, resources_per_worker={"memory": size})',
    ),
    r"checkpoint_frequency|checkpoint_at_end": Example(
        "CheckpointConfig(checkpoint_frequency=5)",
        "train.report(metrics, checkpoint=checkpoint if epoch % 5 == 4 else None)",
    ),
    r"iter_epochs|\.repeat|\.window|DatasetPipeline": Example(
        """for epoch in shard.iter_epochs(3):
    for batch in epoch.iter_batches(): ...""",
        """for _ in range(3):
    for batch in shard.iter_batches(): ...""",
    ),
    r"to_torch|^RAY90": Example(
        'for x, y in shard.to_torch(label_column="y"): ...',
        """for batch in shard.iter_torch_batches():
    x, y = batch["x"], batch["y"]""",
    ),
    r"prepare_optimizer|torch\.(?:\w+\.)?(?:accelerate|backward)": Example(
        """train.torch.accelerate(amp=True)
train.torch.backward(loss)""",
        """with torch.autocast("cuda"): loss = loss_of(batch)
scaler.scale(loss).backward()""",
    ),
    r"ray\.train\.Trainer\b": Example(
        'Trainer(backend="torch", num_workers=2).run(train_func)',
        "TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=2)).fit()",
    ),
    r"^RAY30": Example(
        "if rank == 0: train.report(metrics, checkpoint=checkpoint)",
        "train.report(metrics, checkpoint=checkpoint if rank == 0 else None)",
    ),
    r"^RAY504": Example('train.report({"model": model.state_dict()})', _IN_A_FOLDER),
    r"^RAY50[59]": Example("train.report(metrics)", _IN_A_FOLDER),
    r"^RAY(?:503|512)": Example(
        'RunConfig(storage_path="runs")', 'RunConfig(storage_path="/mnt/shared/runs")'
    ),
    r"^RAY608": Example("from ray import train", "import ray.train.torch\nfrom ray import train"),
    r"^RAY60[69]|as_trainable": TUNED_TRAINER,
    r"chdir_to_trial_dir": Example(
        "TuneConfig(chdir_to_trial_dir=False)", 'os.environ["RAY_CHDIR_TO_TRIAL_DIR"] = "0"'
    ),
    r"verbose|progress_reporter|log_to_file": Example(
        "RunConfig(verbose=set_up_logging())", "set_up_logging()\nRunConfig()"
    ),
    r"fail_fast": Example("FailureConfig(fail_fast=True)", "FailureConfig(max_failures=0)"),
    r"checkpoint_dir": TRIAL_FOLDER,
    r"save_checkpoint|Checkpoint\.from_": CHECKPOINT_WRITING,
    r"load_checkpoint|Checkpoint\b": CHECKPOINT_FILES,
    r"resume_from_checkpoint": RESUMING,
    r"restore": RESTORING,
    r"sync|local_dir|upload_dir": STORAGE,
    r"get_trial_": TRIAL_ACCESSOR,
    r"Result\.config": RESULT_CONFIG,
    r"^RAY60[35]": TWO_SIDES,
    r"^RAY604": SHARED_CONFIG,
    r"ray\.train\.constants\.": Example(
        "from ray.train.constants import A_CONSTANT", 'A_CONSTANT = "the value that it had"'
    ),
}


def example_for(code: str, message: str) -> Example | None:
    """For a finding that the migration would leave."""
    problem = f"{code} {message.rpartition('; ')[0]}"
    return next((each for key, each in _BY_MESSAGE.items() if re.search(key, problem)), None)
