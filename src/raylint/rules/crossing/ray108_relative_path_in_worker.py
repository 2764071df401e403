"""A worker or trial reads a relative path, or saves its only copy of the weights to one.

Ray moves each worker and trial to a folder of its own, so a relative path no longer starts where
you ran the script. A read raises `FileNotFoundError`, or a `glob` finds nothing. A model that is
saved there ends up in Ray's temporary folder on that node, and not in the run's storage.

## Bad

```python
import torch
from ray.train.torch import TorchTrainer


def train_func(config):
    print(torch.load(config["features"]))


TorchTrainer(train_func, train_loop_config={"features": "data/features.pt"}).fit()
```

## Good

```python
import os

import torch
from ray.train.torch import TorchTrainer


def train_func(config):
    print(torch.load(config["features"]))


features = os.path.abspath("data/features.pt")
TorchTrainer(train_func, train_loop_config={"features": features}).fit()
```

## Limits

The path must be fixed or have a default. A read in a `Dataset`'s `__getitem__` counts if the worker
loops over its loader. The rule is silent on a path that the worker may have written or downloaded,
that it can do without, or that may be a hub's name, such as `org/model`. So it is after `os.chdir`,
and with `RAY_CHDIR_TO_TRIAL_DIR=0`, which Train V2 reads only on the driver. A save is reported
from Ray 2.10, if the job reports no checkpoint and does no more with the file.
"""

import posixpath

from raylint.analysis.trace.defaults import origins
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.signatures import underlying_function
from raylint.analysis.trace.values import Class, fixed
from raylint.knowledge.processes import STAY_IN_PLACE, WORKING_FOLDER_IS_SCRATCH_FROM
from raylint.rules.base import Rule
from raylint.rules.crossing.relative_paths import PathUse, RelativePaths
from raylint.rules.crossing.variables import may_be_in_runtime_env, settings_in
from raylint.rules.crossing.worker_imports import calls_around, receiver_of


class RelativePathInWorker(Rule):
    code = "RAY108"
    sides = Side.WORKER | Side.TRAINABLE

    def check_job(self) -> None:
        paths, receiver = RelativePaths(self.run), receiver_of(self.job)
        reads = list(paths.unwritten_reads())
        saves = paths.only_copies() if self._loses_its_files() else []
        if not (reads or saves) or self._may_stay_in_place():
            return
        moved = f"Ray moves each {receiver} to a folder of its own"
        seen = set()
        for use in reads:
            # The files under one root are mended together.
            root = next(origins(use.value), None) or posixpath.normpath(use.text).partition("/")[0]
            if root not in seen:
                seen.add(root)
                self._report(
                    use,
                    f"{moved}, so {_shown(use)} is not found; make the path absolute on the "
                    "driver, with os.path.abspath(), and pass that",
                )
        for use in saves[-1:]:
            self._report(
                use,
                f"{moved}, so {_shown(use)} lands in Ray's temporary files and the model is lost "
                "with them; report it in a checkpoint, or save it to an absolute path",
            )

    def _report(self, use: PathUse, message: str) -> None:
        site = use.entrance.site
        inner = [(use.call.site, "it is used here")] * (site != use.call.site)
        causes = [*inner, (self.job.site, "this is the job")]
        self.report(site, message, causes=causes, rests_on=[use.value])

    def _loses_its_files(self) -> bool:
        is_class = type(underlying_function(self.job.function)) is Class and self.job.is_tuning
        is_synced = "sync_artifacts" in self.program.file.text
        return self.target.since(*WORKING_FOLDER_IS_SCRATCH_FROM) and not is_class and not is_synced

    def _may_stay_in_place(self) -> bool:
        job, calls = self.job, calls_around(self.program, self.job)
        settings = (each for each in settings_in(calls) if each.name in (STAY_IN_PLACE, None))
        if any(fixed(each.value) != "1" for each in settings):
            return True
        if any(
            fixed(call.args.keywords.get("chdir_to_trial_dir"), True) is False for call in calls
        ):
            return True
        is_read_on_driver = job.target.v2 and not job.is_tuning and self.run.depth == 1
        if not is_read_on_driver and may_be_in_runtime_env(calls, STAY_IN_PLACE):
            return True
        around = job.surroundings
        return around.imports_mention(STAY_IN_PLACE) or around.is_set_at_launch(STAY_IN_PLACE)


def _shown(use: PathUse) -> str:
    return f'"{use.text}"{" (the default)" if any(origins(use.value)) else ""}'
