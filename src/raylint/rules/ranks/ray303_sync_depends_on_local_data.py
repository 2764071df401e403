"""Each rank's own data decides whether it reaches a sync point.

Every rank sees other batches, and so computes another loss. When that loss decides whether to
report, to stop early or to skip a step, the ranks sooner or later decide differently, and those
that go on wait for the rest. If they happen to report equally often in different epochs, one
checkpoint mixes the two epochs instead.

## Bad

```python
import ray.train
from ray.train.torch import TorchTrainer


def train_func():
    best = float("inf")
    for batch in ray.train.get_dataset_shard("train").iter_torch_batches():
        error = batch["error"].mean()
        if error.item() < best:
            best = error.item()
            ray.train.report({"error": best})


TorchTrainer(
    train_func,
    datasets={"train": ray.data.read_parquet("s3://bucket/errors")},
    scaling_config=ray.train.ScalingConfig(num_workers=2),
).fit()
```

## Good

```python
import ray.train
import torch.distributed as dist
from ray.train.torch import TorchTrainer


def train_func():
    best = float("inf")
    for batch in ray.train.get_dataset_shard("train").iter_torch_batches():
        error = batch["error"].mean()
        dist.all_reduce(error)
        if error.item() < best:
            best = error.item()
            ray.train.report({"error": best})


TorchTrainer(
    train_func,
    datasets={"train": ray.data.read_parquet("s3://bucket/errors")},
    scaling_config=ray.train.ScalingConfig(num_workers=2),
).fit()
```

## Limits

Only data that is known to be sharded counts: a prepared loader, a `DistributedSampler`, a split
dataset shard, or rows drawn with a seed that differs by rank. A value that has passed through a
call that raylint does not know is taken to be the same on all ranks. A collective under a setting
that is not known is taken to be made.
"""

from raylint.analysis.trace.logic import DATA
from raylint.analysis.trace.steps import REPORT
from raylint.rules.base import Rule
from raylint.rules.ranks.divergence import divergences


class SyncDependsOnLocalData(Rule):
    code = "RAY303"

    def check_job(self) -> None:
        found = [each for each in divergences(self.run) if each.cause == DATA]
        for each in sorted(found, key=lambda each: each.sync.kind != REPORT):
            self.report(
                each.guard.site,
                f"each rank decides this from its own data, so they will not all reach the "
                f"{each.sync.label} and training hangs; all_reduce or broadcast the value on "
                "every rank first, and decide from the result",
                causes=[(each.sync.site, f"every rank must come to this {each.sync.label}")],
            )
