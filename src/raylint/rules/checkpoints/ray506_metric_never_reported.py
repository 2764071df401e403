"""A config names a metric that is never reported.

With a `checkpoint_score_attribute` that no report holds, or only those without a checkpoint, Ray
logs an error and carries on. All checkpoints then rank alike, so `num_to_keep` keeps the latest and
deletes the best. With a `metric` that no report holds, in a `TuneConfig`, a scheduler or a search
algorithm, Tune stops at the first result.

## Bad

```python
import tempfile

from ray.train import Checkpoint, CheckpointConfig, RunConfig, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        report({"val_accuracy": 0.9}, checkpoint=Checkpoint.from_directory(folder))


keep_best = CheckpointConfig(num_to_keep=1, checkpoint_score_attribute="val_acc")
TorchTrainer(train_func, run_config=RunConfig(checkpoint_config=keep_best)).fit()
```

## Good

```python
import tempfile

from ray.train import Checkpoint, CheckpointConfig, RunConfig, report
from ray.train.torch import TorchTrainer


def train_func():
    with tempfile.TemporaryDirectory() as folder:
        report({"val_accuracy": 0.9}, checkpoint=Checkpoint.from_directory(folder))


keep_best = CheckpointConfig(num_to_keep=1, checkpoint_score_attribute="val_accuracy")
TorchTrainer(train_func, run_config=RunConfig(checkpoint_config=keep_best)).fit()
```

## Limits

Every report of the job must be fully known. Ray's callbacks for Lightning and Transformers report
what is logged, which counts, as do the keys of Lightning's `LearningRateMonitor`. The rule is
silent if another callback or a validation function reports, if a dict has keys that raylint cannot
tell, and on the keys that Tune adds by itself, such as `training_iteration`.
"""

from raylint.analysis.queries.ranking import WantedMetric, wanted_metrics
from raylint.analysis.queries.reports import kept_reports, may_hold, reported_keys, reports_of
from raylint.analysis.trace.runs import Job, Run, Side
from raylint.knowledge.checkpoints import AUTOMATIC_METRICS
from raylint.rules.base import Rule
from raylint.rules.wording import or_did_you_mean

_MOST_KEYS_SHOWN = 5
_NOT_RANKED = "checkpoints are not ranked and the best may be deleted"


class MetricNeverReported(Rule):
    code = "RAY506"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        # A Tuner that is given a trainer gets that trainer's reports.
        reporter = next((each for each in self.run.jobs if each.tuned_by is job), job)
        if reporter.run is None:
            return
        for wanted in wanted_metrics(self.run, job):
            keys = reported_keys(reporter.run)
            if not keys or wanted.key.split("/")[0] in AUTOMATIC_METRICS:
                continue
            reports = reports_of(reporter.run)
            if not may_hold(keys, wanted.key):
                message = _message(wanted, keys)
            elif wanted.keyword != "metric" and _lacks_where_kept(reporter.run, wanted.key):
                reports = kept_reports(reporter.run)
                message = (
                    f"{wanted.written} is never reported with a checkpoint, so {_NOT_RANKED}; "
                    "put it in the report that carries the checkpoint"
                )
            else:
                continue
            self.report(
                wanted.config.site,
                message,
                causes=[(each.site, f'this has no "{wanted.key}"') for each in reports[-1:]],
                root_cause=reporter,
                rests_on=[wanted.value],
            )


def _lacks_where_kept(run: Run, key: str) -> bool:
    kept = kept_reports(run)
    keys = reported_keys(run, kept) if kept else None
    return keys is not None and not may_hold(keys, key)


def _message(wanted: WantedMetric, keys: list[str]) -> str:
    prefixed = [key[:-1] + wanted.key for key in keys if key.endswith("*")]
    keys = [key for key in keys if not key.endswith("*")]
    outcome = "Tune fails at the first result" if wanted.keyword == "metric" else _NOT_RANKED
    if guess := or_did_you_mean(wanted.key, keys):
        remedy = f"report it{guess}"
    elif prefixed:
        remedy = f'the trainer logs the metrics that you compute with a prefix, as "{prefixed[0]}"'
    else:
        remedy = "report it, or choose among " + ", ".join(
            f'"{key}"' for key in keys[:_MOST_KEYS_SHOWN]
        )
    return f"{wanted.written} is never reported, so {outcome}; {remedy}"
