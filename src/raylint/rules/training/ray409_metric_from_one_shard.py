"""Checkpoints or trials are ranked by a metric from one worker's share of the data.

Ray keeps the metrics that rank 0 reports, and does not average them with the other ranks'. Where
the validation data is split between four workers, the best checkpoint or trial is thus chosen on a
quarter of it. Lightning's `self.log` is no different, unless it is given `sync_dist=True`.

## Bad

```python
import tempfile

import ray.train
import torch
from ray.train import Checkpoint, CheckpointConfig, RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    model = torch.nn.Linear(8, 2)
    loader = prepare_data_loader(DataLoader(TensorDataset(*torch.load("/data/val.pt")), 32))
    hits = torch.zeros(())
    for x, y in loader:
        hits += (model(x).argmax(1) == y).sum()
    with tempfile.TemporaryDirectory() as folder:
        ray.train.report({"hits": hits.item()}, checkpoint=Checkpoint.from_directory(folder))


keep_best = CheckpointConfig(num_to_keep=1, checkpoint_score_attribute="hits")
TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=4),
    run_config=RunConfig(checkpoint_config=keep_best),
).fit()
```

## Good

```python
import tempfile

import ray.train
import torch
from ray.train import Checkpoint, CheckpointConfig, RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    model = torch.nn.Linear(8, 2)
    loader = prepare_data_loader(DataLoader(TensorDataset(*torch.load("/data/val.pt")), 32))
    hits = torch.zeros(())
    for x, y in loader:
        hits += (model(x).argmax(1) == y).sum()
    torch.distributed.all_reduce(hits)
    with tempfile.TemporaryDirectory() as folder:
        ray.train.report({"hits": hits.item()}, checkpoint=Checkpoint.from_directory(folder))


keep_best = CheckpointConfig(num_to_keep=1, checkpoint_score_attribute="hits")
TorchTrainer(
    train_func,
    scaling_config=ScalingConfig(num_workers=4),
    run_config=RunConfig(checkpoint_config=keep_best),
).fit()
```

## Limits

The metric must be one that `checkpoint_score_attribute`, `get_best_checkpoint` or Tune ranks by.
The rule is silent on a value that has been reduced or gathered, on torchmetrics' objects, on what
Transformers and the boosters compute, on data that is not known to be split, and on a figure from
the training data, which is rough in any case.
"""

from collections.abc import Iterator

from raylint.analysis.queries.ranks import with_several_workers
from raylint.analysis.trace.runs import Job, Run, Side
from raylint.analysis.trace.steps import Report
from raylint.rules.base import Rule
from raylint.rules.training.fitting import loop_around
from raylint.rules.training.local_values import (
    LocalSource,
    holds_all_logged,
    is_reduced_to_one_rank,
    local_sources,
    logged_sources,
)
from raylint.rules.training.rankings import entries_at, rankings


class MetricFromOneShard(Rule):
    code = "RAY409"
    sides = Side.DRIVER | Side.TRAINABLE

    def check_launch(self, job: Job) -> None:
        for ranking in rankings(self.run, job):
            workers = ranking.job
            if workers.run is None or not workers.has_several_workers:
                continue
            share = f"1/{workers.worker_count}" if workers.worker_count else "share"
            for report, source in _from_one_shard(workers.run, ranking.key):
                remedy = (
                    "log it with sync_dist=True"
                    if source.log
                    else "all_reduce it, or the counts behind it, before report()"
                )
                self.report(
                    (source.log or report).site,
                    f'Ray keeps only the "{ranking.key}" of rank 0, so {ranking.subject} are '
                    f"ranked on that rank's {share} of the validation data; {remedy}",
                    causes=[
                        (ranking.site, f"this ranks {ranking.subject} by it"),
                        (source.site, "each rank gets its own batches here"),
                    ],
                    rests_on=[ranking.value],
                )


def _from_one_shard(run: Run, key: str) -> Iterator[tuple[Report, LocalSource]]:
    reports = [step for step in run.steps if type(step) is Report and step.is_delivered]
    for report in run.replay(reports):
        path = run.logic.both(with_several_workers(run, report), run.logic.lanes[0])
        values = entries_at(run, report.metrics, key, path)
        loop = loop_around(run, report)
        is_rays = loop is not None and loop.site == report.site
        if is_rays or (not values and holds_all_logged(report.metrics)):
            sources = logged_sources(run, key)
        else:
            own = (value for value in values if not is_reduced_to_one_rank(run, value))
            sources = [each for value in own for each in local_sources(run, value)]
        for source in [each for each in sources if not each.is_trained_on][:1]:
            yield report, source
