"""A checkpoint's folder is deleted while it is still needed.

`Checkpoint.from_directory` only notes the path; `report` does the copying. If the
`TemporaryDirectory` has closed by then, the worker fails with `FileNotFoundError`. With
`CheckpointUploadMode.ASYNC`, `report` returns before it copies, so leaving the block deletes the
files under the upload.

So a checkpoint that leaves its block, by a `return` or in a config, has no files. And the folder
that `as_directory()` gives for a checkpoint in remote storage is deleted when that block ends.

## Bad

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
        checkpoint = Checkpoint.from_directory(folder)
    report({"epoch": 0}, checkpoint=checkpoint)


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

Safe: moves a `report` that directly follows the block into it. For an asynchronous upload use
`tempfile.mkdtemp()`; Ray deletes that folder when the upload is done.

## Limits

A directory is closed by its `with` block, its `ExitStack`, `cleanup()`, or the return of the only
function that holds it. Folders that are removed in other ways are not followed. A folder from
`as_directory()` is reported only if the storage is known to be remote, since a local one stays.
"""

from functools import partial

import libcst as cst

from raylint.analysis.queries.reports import uploads_as
from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call, Report
from raylint.analysis.trace.values import Value
from raylint.knowledge.checkpoints import CHECKPOINT_OPENERS
from raylint.rules.base import FileRule, Rule
from raylint.rules.checkpoints.fix_report_in_block import move_into_block
from raylint.rules.checkpoints.stale_folders import closed_download, emptied, reports_after_block
from raylint.rules.checkpoints.temporary import deleted_before, deleted_during_upload
from raylint.source.parsing import Site

_DELETED = (
    "the checkpoint's TemporaryDirectory has been deleted by now, so this fails "
    "with FileNotFoundError"
)
_REPORT_SOONER = "report while it is still open"
_TOO_SOON = "this is deleted before the report"


class CheckpointDirDeleted(Rule):
    code = "RAY502"
    sides = Side.WORKER | Side.TRAINABLE

    def on_report(self, report: Report) -> None:
        if not report.is_delivered or uploads_as(report, "NO_UPLOAD"):
            return
        is_async = uploads_as(report, "ASYNC")
        if directory := deleted_before(self.run, report):
            remedy = "use tempfile.mkdtemp()" if is_async else _REPORT_SOONER
            self.report(
                report.site,
                f"{_DELETED}; {remedy}",
                causes=[(directory.site, _TOO_SOON)],
                fix=partial(move_into_block, report=report.site, directory=directory.site)
                if directory.site and not is_async
                else None,
            )
        elif is_async and (directory := deleted_during_upload(self.run, report)):
            self.report(
                report.site,
                "the upload goes on in the background while the checkpoint's "
                "TemporaryDirectory is deleted, so files go missing; use tempfile.mkdtemp(), "
                "which Ray removes after the upload",
                causes=[(directory.site, "this does not wait for the upload")],
            )


class FolderUsedAfterItsBlock(Rule):
    code = "RAY502"
    sides = Side.ANY

    def on_call(self, call: Call) -> None:
        if call.method in CHECKPOINT_OPENERS:
            self._check(call.receiver, call.site, call.path)
        elif opening := closed_download(self.run, call):
            self.report(
                call.site,
                "as_directory() deletes its copy of a remote checkpoint when its block ends, so "
                "this fails with FileNotFoundError; read inside the block, or use to_directory()",
                causes=[(opening.site, "this folder is gone after the block")],
            )

    def _check(self, checkpoint: Value | None, use: Site, path: Formula) -> None:
        for making in emptied(self.run, checkpoint, path):
            self.report(
                making.site,
                "this checkpoint outlives its TemporaryDirectory, so its files are gone when they "
                "are read; make it of a folder that stays, such as tempfile.mkdtemp()",
                causes=[(use, "it is read here")],
            )


class ReportAfterBlockInUnusedCode(FileRule):
    """The mistake needs no values, so it is also found in a branch that no caller here takes."""

    code = "RAY502"

    def applies(self) -> bool:
        return "TemporaryDirectory" in self.program.file.text

    def visit_With(self, node: cst.With) -> None:
        block = self.program.file.parent(node)
        if not isinstance(block, cst.IndentedBlock):
            return
        for report, directory in reports_after_block(self.names, block):
            followed = (call.site.node for run in self.program.all_runs() for call in run.calls())
            if any(item.item is directory for item in node.items) and report not in followed:
                self.report(
                    self.site(report),
                    f"{_DELETED}; {_REPORT_SOONER}",
                    causes=[(self.site(directory), _TOO_SOON)],
                )
