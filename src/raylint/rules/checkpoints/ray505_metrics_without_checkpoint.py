"""The driver reads from `result.metrics` what no report with a checkpoint has put there.

Train V2 keeps only the metrics that come with a checkpoint. If the workers report none,
`result.metrics` and `result.metrics_dataframe` are `None`, and `result.metrics["loss"]` raises
`TypeError` after the training has finished. A last report without a checkpoint is dropped, so its
keys are missing or have older values. Train V1 kept the last report whatever it held, and added
keys such as `training_iteration`, which V2 does not.

## Bad

```python
from ray.train import report
from ray.train.torch import TorchTrainer


def train_func():
    report({"loss": 0.25})


result = TorchTrainer(train_func).fit()
print(result.metrics["loss"])
```

## Good

```python
import tempfile

from ray.train import Checkpoint, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        report({"loss": 0.25}, checkpoint=Checkpoint.from_directory(folder))


result = TorchTrainer(train_func).fit()
print(result.metrics["loss"])
```

## Fix

Unsafe, and only in the [migration](../upgrading-ray.md) of a job from Train V1: fits through a
helper that collects the metrics of every report.

## Limits

Silent if the driver tests `result.metrics`, and if something that raylint cannot see into may
report: one of Ray's framework callbacks, or a library that it does not know. A single key is judged
outside a test or a handler that allows for its absence, and a `get` only if it has no default and
the last report holds its key.
"""

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.guards import values_tested_around
from raylint.analysis.queries.reports import (
    kept_reports,
    may_hold,
    reported_keys,
    reports_of,
    shows_every_report,
)
from raylint.analysis.trace.runs import Job, Run, Side
from raylint.analysis.trace.steps import Call, Report
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Unknown, Value, fixed, is_none
from raylint.knowledge.checkpoints import AUTOMATIC_METRICS
from raylint.rules.base import Rule
from raylint.rules.checkpoints.results import job_whose_metrics, unguarded_metrics_reads
from raylint.source.tree import dotted_name


class MetricsWithoutCheckpoint(Rule):
    code = "RAY505"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        worker = job.run
        if worker is None or job.is_tuning or not job.target.v2:
            return
        reports = reports_of(worker)
        checkpoints = (c for r in reports for _, c in cases_of(worker, r.checkpoint, r.path))
        if not all(map(is_none, checkpoints)):
            return
        reads = unguarded_metrics_reads(self.run, job)
        for read in reads if reads and shows_every_report(worker) else ():
            written = dotted_name(read.site.node) or f".{read.name}"
            self.report(
                read.site,
                "no report carries a checkpoint and Ray keeps only the metrics that come with one, "
                f"so `{written}` is None; pass a checkpoint to the last report()",
                causes=[(each.site, "this has no checkpoint") for each in reports[-1:]],
                root_cause=job,
                only_on=job.target,
            )


class MetricNotKept(Rule):
    code = "RAY505"
    sides = Side.DRIVER | Side.TRAINABLE

    def applies(self) -> bool:
        return any(job.target.v2 and not job.is_tuning for job in self.run.jobs)

    def leave_Subscript(self, original_node: cst.Subscript) -> None:
        entry = self.value(original_node)
        if type(entry) is Unknown and entry.how is How.SUBSCRIPT:
            self._check(self.value(original_node.value), entry.inputs[-1], "raises KeyError")

    def on_call(self, call: Call) -> None:
        if call.method == "get" and call.receiver and len(call.args.values) == 1:
            self._check(call.receiver, call.args.first, "")

    def _check(self, metrics: Value, wanted: Value | None, failure: str) -> None:
        """A `get` has no `failure`, and is judged only if the last report is its source."""
        job, key = job_whose_metrics(self.run, metrics), fixed(wanted)
        if job is None or job.run is None or not job.target.v2 or type(key) is not str:
            return
        kept = kept_reports(job.run)
        if not kept or self._allows_for_absence(key):
            return
        keys = reported_keys(job.run, kept)
        dropped = [each for each in reports_of(job.run) if each not in kept]
        holding = [each for each in dropped if key in (reported_keys(job.run, [each]) or ())]
        remedy = "pass checkpoint= to that report()"
        if keys is None or not failure or may_hold(keys, key):
            holding = [each for each in holding if _is_final(job.run, each)]
            if not holding:
                return
            found = f'an older "{key}"' + ("" if keys and may_hold(keys, key) else ", or none")
            problem = f"the last report has no checkpoint, so Ray drops it and this is {found}"
        elif holding:
            problem = f'"{key}" is reported only without a checkpoint, so this {failure}'
        elif key in AUTOMATIC_METRICS:
            problem = f'Train V2 does not add "{key}" to the metrics, so this {failure}'
            remedy = "report it yourself, with the checkpoint"
        else:
            return
        self.report(
            self.step.site,
            f"{problem}; {remedy}",
            causes=[(each.site, "this has no checkpoint") for each in holding[-1:]],
            root_cause=job,
            only_on=job.target,
        )

    def _allows_for_absence(self, key: str) -> bool:
        is_named = any(fixed(each) == key for each in values_tested_around(self.step))
        return is_named or self.step.context.handles("KeyError", "LookupError")


def _is_final(worker: Run, report: Report) -> bool:
    """Whether it ends every run. One in a loop may have a checkpoint on the last pass."""
    around = (node for step in report.stack() for node in step.site.file.ancestors(step.site.node))
    is_repeated = bool(report.context.loops) or any(
        isinstance(n, cst.For | cst.While) for n in around
    )
    return report is reports_of(worker)[-1] and worker.always_reaches(report) and not is_repeated
