"""The driver uses `result.metrics`, which is `None` because no report carries a checkpoint.

Train V2 keeps only the metrics that come with a checkpoint. If the workers report none,
`result.metrics` is `None`, and `result.metrics["loss"]` raises `TypeError` after the training has
finished. Train V1 kept the last report whatever it held.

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

## Limits

Silent if the driver tests `result.metrics`, and if something that raylint cannot see into may
report: one of Ray's framework callbacks, or a library that it does not know.
"""

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.values import is_none
from raylint.rules.base import Rule
from raylint.rules.checkpoints.reports import reports_of, shows_every_report
from raylint.rules.checkpoints.results import unguarded_metrics_reads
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
            written = dotted_name(read.site.node) or ".metrics"
            self.report(
                read.site,
                "no report carries a checkpoint and Ray keeps only the metrics that come with one, "
                f"so `{written}` is None; pass a checkpoint to the last report()",
                causes=[(each.site, "this has no checkpoint") for each in reports[-1:]],
                root_cause=job,
                only_on=job.target,
            )
