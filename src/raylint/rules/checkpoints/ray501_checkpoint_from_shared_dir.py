"""A checkpoint is made from a folder that is not its own.

`report` copies everything in the checkpoint's folder to storage. For the temp, working or home
directory that is every file that happens to be there, Ray's own logs included, at each report.

The workers of a node also share their file system and their working directory. When every rank
writes the same file in one fixed folder, they overwrite one another while Ray copies it, and the
checkpoint holds whichever write came last, or half of one.

## Bad

```python
import os
import tempfile

import torch
from ray.train import Checkpoint, report
from ray.train.torch import TorchTrainer


def train_func():
    model = torch.nn.Linear(8, 2)
    folder = tempfile.gettempdir()
    torch.save(model.state_dict(), os.path.join(folder, "model.pt"))
    report({"epoch": 0}, checkpoint=Checkpoint.from_directory(folder))


TorchTrainer(train_func).fit()
```

## Good

```python
import os
import tempfile

import torch
from ray.train import Checkpoint, report
from ray.train.torch import TorchTrainer


def train_func():
    model = torch.nn.Linear(8, 2)
    with tempfile.TemporaryDirectory() as folder:
        torch.save(model.state_dict(), os.path.join(folder, "model.pt"))
        report({"epoch": 0}, checkpoint=Checkpoint.from_directory(folder))


TorchTrainer(train_func).fit()
```

## Fix

Safe, for `tempfile.gettempdir()`: the save and the checkpoint get one folder from
`tempfile.mkdtemp()`. Nothing deletes that folder, so for large checkpoints prefer the form above.
There is no fix if other code reads the saved files from the temp directory, or if another of the
project's Python files, shell scripts or config files names one of them or uses that directory. It
is unsafe if a file is saved in some epochs only.

## Limits

A folder is fixed if its path is made of constants and loop counters. The rule is silent if a rank
went into the folder's or the file's name, if one rank writes, or if a framework does the saving. A
Tune trial's working directory is its own, and is not reported.
"""

from functools import partial

from raylint.analysis.queries.reports import ReportedFolder, reported_folders
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Report
from raylint.knowledge.checkpoints import WHOLE_FOLDERS
from raylint.rules.base import Rule
from raylint.rules.checkpoints.fix_fresh_folder import use_fresh_folder
from raylint.rules.checkpoints.folders import (
    is_fixed_for_all_ranks,
    readable,
    spelling,
    writes_by_every_rank,
)


class CheckpointFromSharedDir(Rule):
    code = "RAY501"
    sides = Side.WORKER | Side.TRAINABLE

    def on_report(self, report: Report) -> None:
        for reported in reported_folders(self.run, report) if report.is_delivered else ():
            whole = WHOLE_FOLDERS.get(spelling(reported.folder))
            if whole and (whole != "working" or self._shares_working_directory()):
                self._report_whole(report, reported, whole)
                continue
            self.leave_alone(reported.making.site)
            is_shared = self._shares_working_directory() or spelling(reported.folder)[0] in "/~"
            if (
                self.job.has_several_workers
                and is_shared
                and is_fixed_for_all_ranks(reported.folder)
            ):
                self._check_writers(reported)

    def _shares_working_directory(self) -> bool:
        return not self.job.is_tuning and not self.run.calls("os.chdir", "contextlib.chdir")

    def _report_whole(self, report: Report, reported: ReportedFolder, whole: str) -> None:
        self.report(
            reported.making.site,
            f"this checkpoint is the whole {whole} directory, so each report copies every file "
            "in it to storage; save into a tempfile.TemporaryDirectory() and report that",
            causes=[(report.site, "this copies it")],
            fix=partial(use_fresh_folder, program=self.program, run=self.run, reported=reported),
        )

    def _check_writers(self, reported: ReportedFolder) -> None:
        write = next(writes_by_every_rank(self.run, reported.folder, reported.path), None)
        if write is not None:
            call, name = write
            self.report(
                reported.making.site,
                f"every rank writes {name or 'the same files'} in "
                f"{readable(spelling(reported.folder))}, so they overwrite one another while Ray "
                "copies it; save into a tempfile.TemporaryDirectory() and report that, with the "
                "rank in the name of any file that differs between ranks",
                causes=[(call.site, "every rank writes here")],
            )
