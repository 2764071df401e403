"""A checkpoint's folder is deleted before Ray has copied it.

`Checkpoint.from_directory` only notes the path; `report` does the copying. If the
`TemporaryDirectory` has closed by then, the worker fails with `FileNotFoundError`. With
`CheckpointUploadMode.ASYNC`, `report` returns before it copies, so leaving the block deletes the
files under the upload.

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
function that holds it. Folders that are removed in other ways are not followed.
"""

from functools import partial

from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Report
from raylint.rules.base import Rule
from raylint.rules.checkpoints.fix_report_in_block import move_into_block
from raylint.rules.checkpoints.reports import uploads_as
from raylint.rules.checkpoints.temporary import deleted_before, deleted_during_upload


class CheckpointDirDeleted(Rule):
    code = "RAY502"
    sides = Side.WORKER | Side.TRAINABLE

    def on_report(self, report: Report) -> None:
        if not report.is_delivered or uploads_as(report, "NO_UPLOAD"):
            return
        is_async = uploads_as(report, "ASYNC")
        if directory := deleted_before(self.run, report):
            remedy = "use tempfile.mkdtemp()" if is_async else "report while it is still open"
            self.report(
                report.site,
                "the checkpoint's TemporaryDirectory has been deleted by now, so this fails "
                f"with FileNotFoundError; {remedy}",
                causes=[(directory.site, "this is deleted before the report")],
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
