"""A worker relies on something that only the driver's process has.

A worker or trial is a new process. It gets a copy of what the train function uses from the script,
and imports every other module afresh. So it does not have:

- a variable that the driver puts in `os.environ` after `ray.init()`, or at any time if it joins a
  running cluster;
- the driver's changes to the globals and classes of an imported module;
- the driver's additions to `sys.path`, without which unpickling raises `ModuleNotFoundError`;
- the driver's open MLflow or W&B run.

Often nothing fails, and the worker trains with a default.

## Bad

```python
import os

import ray
from ray.train.torch import TorchTrainer


def train_func():
    print(os.environ.get("PRECISION", "fp32"))


ray.init()
os.environ["PRECISION"] = "bf16"
TorchTrainer(train_func).fit()
```

## Good

```python
import os

import ray
from ray.train.torch import TorchTrainer


def train_func():
    print(os.environ.get("PRECISION", "fp32"))


ray.init(runtime_env={"env_vars": {"PRECISION": "bf16"}})
TorchTrainer(train_func).fit()
```

## Limits

The worker must be seen to read the variable, or to call a library that is known to. The rule is
silent if the worker may repeat the set-up, if a module does it on import, and if a `runtime_env`, a
`worker_process_setup_hook`, or a manifest, shell script or Dockerfile may supply it. A folder above
the script may be the working one, which Ray puts on a worker's `sys.path`, so it is never reported.
"""

import os
import re

from raylint.analysis.trace.runs import Job, Run, Side
from raylint.analysis.trace.values import fixed
from raylint.knowledge.processes import SETS_UP_WORKERS
from raylint.rules.base import Rule
from raylint.rules.crossing.module_state import stale_reads
from raylint.rules.crossing.open_runs import stray_logs
from raylint.rules.crossing.variables import late_variables, runtime_env_entries
from raylint.rules.crossing.worker_imports import calls_around, imported_by, receiver_of


class DriverStateNotInWorker(Rule):
    code = "RAY110"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        if job.run is not None and job.run.executions:
            self._check_variables(job)
            self._check_globals(job)
            self._check_import_path(job, job.run)
            self._check_trackers(job)

    def _has_set_up(self, job: Job) -> bool:
        is_here = re.search(SETS_UP_WORKERS, self.program.file.text) is not None
        around = job.surroundings
        return (
            is_here
            or around.imports_mention(SETS_UP_WORKERS)
            or around.is_set_at_launch("worker_process_setup_hook")
        )

    def _check_variables(self, job: Job) -> None:
        receiver = receiver_of(job)
        for name, setting, read, start in late_variables(
            self.run, job, calls_around(self.program, job)
        ):
            if self._has_set_up(job):
                return
            self.report(
                setting.site,
                f"{name} is set only in this process, so the {receiver}s do not see it; pass it "
                f'as ray.init(runtime_env={{"env_vars": {{"{name}": ...}}}})',
                causes=[
                    (read.site, f"the {receiver} reads it here"),
                    (start.site if start else None, "Ray's processes get their environment here"),
                ],
            )

    def _check_globals(self, job: Job) -> None:
        receiver = receiver_of(job)
        for change, read, name in stale_reads(self.run, job):
            if self._has_set_up(job):
                return
            # A setter in the module is not at fault, but the call of it by the job's launcher.
            launching = {step.frame for step in job.call.stack()} if job.call else set()
            outside = (
                e
                for e in change.stack()
                if e.frame in launching or e.site.file is not change.site.file
            )
            place = next(outside, change)
            self.report(
                place.site,
                f"this changes `{name}` only on the driver, and each {receiver} imports that "
                f"module afresh; make the change in the {receiver} too, or pass the value in "
                f"{job.config_name}",
                causes=[(read, f"the {receiver} reads it unchanged here")],
            )

    def _check_import_path(self, job: Job, worker: Run) -> None:
        around = job.surroundings
        paths = (
            [each.scope.file.path for each in imported_by(worker)] if around.off_the_path else []
        )
        for place, site in around.off_the_path.items():
            if any(path == place or path.startswith(place + os.sep) for path in paths):
                if self._has_set_up(job) or self._may_ship_modules(job):
                    return
                module = os.path.basename(place).removesuffix(".py")
                self.report(
                    site,
                    f"this changes only the driver's sys.path, so the {receiver_of(job)}s cannot "
                    f"import `{module}`; put the folder on PYTHONPATH in the `env_vars` of "
                    "ray.init's runtime_env, or install the module",
                    causes=[(job.site, "this job needs it")],
                )

    def _may_ship_modules(self, job: Job) -> bool:
        calls, around = calls_around(self.program, job), job.surroundings
        if any(fixed(each) != "." for each in runtime_env_entries(calls, "working_dir")):
            return True
        return any(
            word in self.program.file.text
            or around.imports_mention(word)
            or around.is_set_at_launch(word)
            for word in ("PYTHONPATH", "py_modules")
        ) or any(runtime_env_entries(calls, "pip"))

    def _check_trackers(self, job: Job) -> None:
        for tracker, start, log in stray_logs(self.run, job):
            if not self._has_set_up(job):
                self.report(
                    log.site,
                    f"the {tracker.name} run is open only on the driver, so in a "
                    f"{receiver_of(job)} "
                    f"this {tracker.outcome}; {tracker.remedy}",
                    causes=[(start.site, "the driver opens it here")],
                )
