"""A run that is meant to resume starts from scratch.

Ray restarts a failed job, and hands population-based training another trial's checkpoint, but it
loads nothing: the train function must ask `get_checkpoint()` and load what it gets. Without that,
each retry begins at the first step, and nothing says so. The same happens when:

- a checkpoint is put in the config, or given to a V1 trainer, and nothing reads it;
- the Tuner or V1 trainer that `restore()` returns is dropped or overwritten, and another is fitted;
- `can_restore` is given the `storage_path`, where it never finds a run. A run is a folder below it.

## Bad

```python
import tempfile

import torch
from ray.train import Checkpoint, FailureConfig, RunConfig, report
from ray.train.torch import TorchTrainer


def train_func():
    for epoch in range(100):
        with tempfile.TemporaryDirectory() as folder:
            torch.save({"epoch": epoch}, f"{folder}/state.pt")
            report({}, checkpoint=Checkpoint.from_directory(folder))


retry = RunConfig(failure_config=FailureConfig(max_failures=3))
TorchTrainer(train_func, run_config=retry).fit()
```

## Good

```python
import tempfile

import torch
from ray.train import Checkpoint, FailureConfig, RunConfig, get_checkpoint, report
from ray.train.torch import TorchTrainer


def train_func():
    first = 0
    if checkpoint := get_checkpoint():
        with checkpoint.as_directory() as folder:
            first = torch.load(f"{folder}/state.pt")["epoch"] + 1
    for epoch in range(first, 100):
        with tempfile.TemporaryDirectory() as folder:
            torch.save({"epoch": epoch}, f"{folder}/state.pt")
            report({}, checkpoint=Checkpoint.from_directory(folder))


retry = RunConfig(failure_config=FailureConfig(max_failures=3))
TorchTrainer(train_func, run_config=retry).fit()
```

## Limits

Silent on retries of a job that saves no progress, on `Trainable` classes, and on any other way of
resuming: a framework's `ckpt_path` or `resume_from_checkpoint`, or a load that looks for its file
first. It does not check that all of the state is restored. A path in the config is not known to be
a checkpoint; a `Checkpoint` is.
"""

from collections.abc import Iterator

from raylint.analysis.queries.configs import (
    Config,
    class_name,
    configs_at,
    reporter_of,
    schedulers_of,
)
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.defaults import is_commanded
from raylint.analysis.trace.logic import FALSE
from raylint.analysis.trace.provenance import held_by, reachable
from raylint.analysis.trace.runs import Job, Run, Side, with_jobs
from raylint.analysis.trace.signatures import function_behind
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    Dict,
    Value,
    default_of,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.checkpoints import POPULATION_SCHEDULERS
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.ray import TUNER
from raylint.rules.base import Rule
from raylint.rules.checkpoints.origins import is_checkpoint
from raylint.rules.checkpoints.restoring import is_abandoned, is_restorers, storage_asked_about
from raylint.rules.checkpoints.resuming import asks_ray_for_checkpoint, may_resume, progress_sites
from raylint.rules.checkpoints.saving import checkpoint_sites, is_trainable_class
from raylint.rules.checkpoints.uses import is_taken_out


class ResumeNeverHappens(Rule):
    code = "RAY508"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        trained = reporter_of(self.run, job)
        if job.call is None or trained.run is None:
            return
        if not trained.run.frames or is_trainable_class(job):
            return
        # A trial that builds a trainer resumes if that trainer's workers do.
        runs = list(with_jobs(trained.run))
        has_finding = self._check_config(job, job.call) or self._check_starting_point(job, runs)
        if not has_finding and not self._check_population(job, runs):
            self._check_retries(job, runs)

    def _check_retries(self, job: Job, runs: list[Run]) -> None:
        configs = configs_at(self.run, job, "run_config", "failure_config")
        limits = [
            (config, limit)
            for config in configs
            for _, limit in config.setting(self.run, "max_failures", _position_of_limit(config))
            if type(count := fixed(default_of(limit))) is int and count
        ]
        saving = next((site for run in runs for site in progress_sites(run)), None)
        if not limits or saving is None or self._may_resume(job, runs):
            return
        config, limit = limits[0]
        by_default = "" if fixed(limit) or is_commanded(limit) else " by default"
        written = f"{fixed(default_of(limit))}{by_default}"
        self.report(
            config.call.site,
            f"max_failures is {written}, but nothing loads a checkpoint, so each retry starts "
            f"again from scratch; {_remedy(job, runs)}",
            causes=[(saving, "what is saved here is never loaded")],
            rests_on=[limit],
        )

    def _check_population(self, job: Job, runs: list[Run]) -> bool:
        for scheduler in schedulers_of(self.run, job):
            name, is_usual = class_name(scheduler), self.run.logic.by_default(scheduler.path)
            if name in POPULATION_SCHEDULERS and is_usual != FALSE:
                if self._may_resume(job, runs):
                    return False
                self.report(
                    scheduler.call.site,
                    f"{name} restarts a weak trial from a better one's checkpoint, but nothing "
                    f"loads it, so that trial starts again from scratch; {_remedy(job, runs)}",
                )
                return True
        return False

    def _check_starting_point(self, job: Job, runs: list[Run]) -> bool:
        given = job.call.args.keywords.get("resume_from_checkpoint") if job.call else None
        if job.call is None or job.target.v2 or all(map(is_none, options_of(given))):
            return False
        if any(map(asks_ray_for_checkpoint, runs)) or self._may_resume(job, runs):
            return False
        self.report(
            job.call.argument_site("resume_from_checkpoint") or job.call.site,
            "Ray only hands resume_from_checkpoint to get_checkpoint(), which nothing reads, so "
            f"training starts from scratch; {_remedy(job, runs)}",
        )
        return True

    def _check_config(self, job: Job, launch: Call) -> bool:
        function = function_behind(job.function)
        has_no_parameter = function is not None and not parameters_of(function.node)
        worker, config = job.run, job.config if has_no_parameter else job.given_config
        if worker is None or not worker.frames or type(config) is not Dict:
            return False
        if may_hide(worker, "directory|path|load"):
            return False
        runs, found = list(with_jobs(worker)), False
        for key, checkpoint in self._checkpoints_in(config):
            if not any(is_taken_out(run, checkpoint) for run in runs):
                found = True
                self.report(
                    config.entries.get(key) or launch.site,
                    f'nothing loads the checkpoint in {job.config_name}["{key}"], and '
                    "get_checkpoint() does not return it, so training starts from scratch; take "
                    "it from the config and load its files",
                    root_cause=job,
                )
        return found

    def _checkpoints_in(self, config: Dict) -> Iterator[tuple[str, Value]]:
        for key, entry in config.slots.items():
            for each in reachable([entry], held_by) if type(key) is str else ():
                if is_checkpoint(self.program, each):
                    yield str(key), each

    def _may_resume(self, job: Job, runs: list[Run]) -> bool:
        configs = configs_at(self.run, job, "run_config")
        storage = [path for each in configs for _, path in each.setting(self.run, "storage_path")]
        return any(may_resume(run, storage) for run in runs)


class RestoreHasNoEffect(Rule):
    code = "RAY508"
    sides = Side.DRIVER | Side.TRAINABLE

    def on_call(self, call: Call) -> None:
        if is_restorers(call, "restore", self.target) and is_abandoned(self.run, call):
            kind = "Tuner" if "Tuner" in call.name else "trainer"
            problem = f"restore() returns a new {kind}, which is never used, so fit() starts anew"
            remedy = f"fit() that one, and build another {kind} only if there is no run to restore"
            if call.name.startswith(f"{TUNER}()"):
                problem = "restore() changes no Tuner, and raises when it is called on one"
            if call.name.endswith("().restore"):
                remedy = "call it on the class, and fit() what it returns"
            self.report(call.site, f"{problem}; {remedy}")
        elif is_restorers(call, "can_restore", self.target):
            for config in storage_asked_about(self.run, call)[:1]:
                self.report(
                    call.site,
                    "can_restore() is given the storage_path, but a run is a folder below that, so "
                    "it is always False and training starts from scratch; give the RunConfig a "
                    "name, and pass os.path.join(storage_path, name) here and to restore()",
                    causes=[(config.site, "runs are stored below this path")],
                )


def _position_of_limit(config: Config) -> int | None:
    return 0 if class_name(config) == "FailureConfig" else None


def _remedy(job: Job, runs: list[Run]) -> str:
    is_trial = job.is_tuning and runs[-1].side is Side.TRAINABLE and job.target.since(2, 41)
    asked = f"ray.{'tune' if is_trial else 'train'}.get_checkpoint()"
    has_checkpoints = any(site for run in runs for site in checkpoint_sites(run))
    first = "" if has_checkpoints else "report checkpoints to Ray, and "
    for call in (call for run in runs for call in run.calls(*KNOWN.resuming_parameters)):
        keyword = KNOWN.resuming_parameters[call.name].name
        method = call.name.rpartition(".")[2]
        return f"{first}pass the path of what {asked} holds to {method}({keyword}=...)"
    return f"{first}load the state and the epoch from {asked} when it is not None"
