"""The functions that a migration writes into the user's files.

A `<dotted.name>` is written as the file's imports allow.
"""

# ruff: noqa: E501 (a line is shorter once its names are spelled and its option is gone)
from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple


class Helper(NamedTuple):
    name: str
    text: str


def _helper(template: str, *options: str, **fields: str) -> Helper:
    """A line that ends in `?option` is kept only with that option; in `?!option`, only without."""
    lines = []
    for line in template.strip("\n").split("\n"):
        text, _, condition = line.partition("  ?")
        if not condition or (condition.lstrip("!") in options) != condition.startswith("!"):
            lines.append(re.sub(r"^(?:    )+", lambda indent: "\t" * (len(indent[0]) // 4), text))
    text = re.sub(r"\$(\w+)", lambda field: fields[field[1]], "\n".join(lines))
    return Helper(text[len("def ") : text.index("(")], text)


def checkpoint_from_dict(options: Collection[str], checkpoint_class: str) -> Helper:
    template = '''
def _checkpoint_from_dict(data):
    """A checkpoint is now a folder, so the dict becomes a file in one."""
    data = dict(data)  ?unwraps
    for key, value in data.items():  # As Ray used to, save the model without DDP's wrapper.  ?unwraps
        if isinstance(value, <torch.nn>.Module):  ?unwraps
            data[key] = getattr(value, "module", value)  ?unwraps
        elif isinstance(value, dict) and any(str(name).startswith("module.") for name in value):  ?unwraps
            data[key] = {name.removeprefix("module."): item for name, item in value.items()}  ?unwraps
    folder = <tempfile.mkdtemp>()
    <torch.save>(data, <os.path.join>(folder, "checkpoint.pt"), pickle_module=<ray.cloudpickle>)  ?torch
    with open(<os.path.join>(folder, "checkpoint.pkl"), "wb") as file:  ?!torch
        <ray.cloudpickle>.dump(data, file)  ?!torch
    return <$checkpoint>.from_directory(folder)  ?!tidies
    checkpoint = <$checkpoint>.from_directory(folder)  ?tidies
    <weakref.finalize>(checkpoint, <shutil.rmtree>, folder, ignore_errors=True)  ?tidies
    return checkpoint  ?tidies
'''
    return _helper(template, *options, checkpoint=checkpoint_class)


def checkpoint_to_dict(options: Collection[str]) -> Helper:
    template = """
def _checkpoint_to_dict(checkpoint):
    with checkpoint.as_directory() as folder:
        path = <os.path.join>(folder, "checkpoint.pt")  ?torch
        return <torch.load>(path, map_location="cpu", weights_only=False)  ?torch
        with open(<os.path.join>(folder, "checkpoint.pkl"), "rb") as file:  ?!torch
            return <ray.cloudpickle>.load(file)  ?!torch
"""
    return _helper(template, *options)


FROM_RANK_ZERO = _helper('''
def _from_rank_zero(checkpoint):
    """Ray used to keep only rank 0's checkpoint, and now copies every rank's into one folder."""
    return checkpoint if <ray.train.get_context>().get_world_rank() == 0 else None
''')

MODEL_FROM_CHECKPOINT = _helper('''
def _model_from_checkpoint(checkpoint, model=None):
    """The saved model; or, if only its weights were saved, `model` with those."""
    with checkpoint.as_directory() as folder:
        path = <os.path.join>(folder, "checkpoint.pt")
        saved = <torch.load>(path, map_location="cpu", weights_only=False)["model"]
    if isinstance(saved, <torch.nn>.Module):
        return saved
    model.load_state_dict(saved)
    return model
''')

CHECKPOINT_URI = _helper("""
def _checkpoint_uri(checkpoint):
    kind = checkpoint.filesystem.type_name
    return {"local": "file", "gcs": "gs"}.get(kind, kind) + "://" + checkpoint.path
""")

STORAGE_PATH = _helper('''
def _storage_path(path):
    """Ray no longer takes a relative folder."""
    if path is None or "://" in str(path):
        return path
    return <os.path.abspath>(<os.path.expanduser>(path))
''')

CAN_RESTORE = _helper("""
def _can_restore(path):
    try:
        <ray.train.Result>.from_path(path)
    except RuntimeError:
        return False
    return True
""")


def training_result(options: Collection[str]) -> Helper:
    template = '''
def _training_result(trial):
    """The result of a trial's trainer, which has the checkpoints that Tune is not given."""
    try:
        return <ray.train.Result>.from_path(trial.path, trial.filesystem)  ?!stops
        result = <ray.train.Result>.from_path(trial.path, trial.filesystem)  ?stops
    except RuntimeError:  # It reported no checkpoint.
        return <ray.train.Result>(metrics=None, checkpoint=None, error=None, path=trial.path)
    # The trainer of a trial that is stopped runs on for a moment.  ?stops
    paths = [checkpoint.path for checkpoint, _ in result.best_checkpoints]  ?stops
    if (last := trial.metrics.get("checkpoint_path")) in paths:  ?stops
        result.checkpoint = result.best_checkpoints[paths.index(last)][0]  ?stops
        result.best_checkpoints = [each for each in result.best_checkpoints if each[0].path <= last]  ?stops
    return result  ?stops
'''
    return _helper(template, *options)


def restored(trainer_class: str, backend: str) -> Helper:
    template = '''
def _restored(trainer, path, **changes):
    """A trainer now resumes by itself, if its run's folder has a checkpoint."""
    storage_path, name = <os.path.split>(str(path).rstrip("/"))
    if "://" not in storage_path:
        storage_path = <os.path.abspath>(<os.path.expanduser>(storage_path))
    return <$trainer>(
        changes.get("train_loop_per_worker") or trainer.train_loop_per_worker,
        train_loop_config=changes.get("train_loop_config") or trainer.train_loop_config,
        $backend=trainer.backend_config,
        scaling_config=changes.get("scaling_config") or trainer.scaling_config,
        datasets=changes.get("datasets") or trainer.datasets,
        dataset_config=trainer.data_config,
        run_config=<dataclasses.replace>(trainer.run_config, name=name, storage_path=storage_path),
    )
'''
    return _helper(template, trainer=trainer_class, backend=backend)


def as_trainable(options: Collection[str], trainer_class: str, backend: str) -> Helper:
    template = '''
def _as_trainable(trainer, checkpoint_config=None):  ?keeps
def _as_trainable(trainer):  ?!keeps
    """Tune no longer takes a trainer, so each trial fits a copy of it in the trial's folder."""

    def trial(config, trainer):
        storage = <ray.tune.get_context>().get_storage()
        run_config = <dataclasses.replace>(
            trainer.run_config,
            name=storage.trial_dir_name,
            storage_path=storage.experiment_fs_path,
            storage_filesystem=storage.storage_filesystem,
            callbacks=[<ray.tune.integration.ray_train.TuneReportCallback>()],
        )
        if checkpoint_config:  ?keeps
            run_config.checkpoint_config = <ray.train.CheckpointConfig>(  ?keeps
                num_to_keep=checkpoint_config.num_to_keep,  ?keeps
                checkpoint_score_attribute=checkpoint_config.checkpoint_score_attribute,  ?keeps
                checkpoint_score_order=checkpoint_config.checkpoint_score_order,  ?keeps
            )  ?keeps
        scaling_config = config.get("scaling_config", trainer.scaling_config)  ?scaling_config
        if isinstance(scaling_config, dict):  ?scaling_config
            scaling_config = <ray.train.ScalingConfig>(**scaling_config)  ?scaling_config
        sampled = config.get("train_loop_config", {})
        <$trainer>(
            trainer.train_loop_per_worker,
            train_loop_config=<ray.tune.utils.merge_dicts>(trainer.train_loop_config or {}, sampled),
            $backend=trainer.backend_config,
            scaling_config=scaling_config,  ?scaling_config
            scaling_config=trainer.scaling_config,  ?!scaling_config
            datasets={**trainer.datasets, **config.get("datasets", {})},  ?datasets
            datasets=trainer.datasets,  ?!datasets
            dataset_config=trainer.data_config,
            run_config=run_config,
        ).fit()

    # A trial that held a CPU could starve its own workers. Each holds a share of the head node
    # instead, so that as many run at once as the cluster has room for.
    if not <ray.is_initialized>():
        <ray.init>()
    needed, cluster = trainer.scaling_config.total_resources, <ray.cluster_resources>()
    needed["CPU"] = needed.get("CPU", 0) + 1
    at_once = max(1, min(cluster.get(name, 0) // each for name, each in needed.items() if each))
    share = {"node:__internal_head__": round(1 / (at_once + 0.5), 4)}
    return <ray.tune.with_resources>(<ray.tune.with_parameters>(trial, trainer=trainer), share)
'''
    return _helper(template, *options, trainer=trainer_class, backend=backend)


def fit_keeping_metrics(options: Collection[str]) -> Helper:
    template = '''
def _fit_keeping_metrics(trainer):
    """Ray now keeps only the metrics that come with a checkpoint, so this collects them all."""
    reports = <ray.util.queue.Queue>(actor_options={"num_cpus": 0})
    started = <time.time>()  ?time_total_s

    class Collector(<ray.train.UserCallback>):
        def after_report(self, run_context, metrics, checkpoint):
            reports.put({"training_iteration": reports.size() + 1, **metrics[0]})  ?!time_total_s
            progress = {"training_iteration": reports.size() + 1}  ?time_total_s
            reports.put({**progress, "time_total_s": <time.time>() - started, **metrics[0]})  ?time_total_s

    callbacks = trainer.run_config.callbacks
    trainer.run_config.callbacks = [*callbacks, Collector()]
    try:
        result = trainer.fit()
    finally:
        trainer.run_config.callbacks = callbacks
    history = reports.get_nowait_batch(reports.size())
    result.metrics_dataframe = <pandas.json_normalize>(history, sep="/")  ?metrics_dataframe
    result.metrics = history[-1] if history else result.metrics or {}
    result.metrics["config"] = {"train_loop_config": trainer.train_loop_config}  ?config
    return result
'''
    return _helper(template, *options)
