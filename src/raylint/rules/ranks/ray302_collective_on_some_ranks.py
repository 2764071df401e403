"""A collective is reached by some ranks only, or more often by some.

A collective returns only when every rank has made it. The ranks that did wait for
`TorchConfig(timeout_s)`, half an hour by default, and then the run fails. Many are easy to miss:

| Of | Every rank must make |
|---|---|
| Ray | `prepare_model`, and a pass over a split dataset shard |
| DDP | `backward()`; a forward pass of a model with a buffer, such as BatchNorm's |
| FSDP | Both passes, `state_dict()`, and `get_model_state_dict` of the full state |
| torch | `distributed.checkpoint.save` and `load`; ZeRO's `step` and `consolidate_state_dict` |
| The frameworks | Their loops, `save_checkpoint`, Fabric's `save`, and `backward` |

## Bad

```python
import os

import ray.train
import torch.distributed as dist
from ray.train.torch import TorchTrainer


def train_func():
    if dist.get_rank() == 0:
        os.makedirs("/mnt/shared/logs", exist_ok=True)
        dist.barrier()


TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()
```

## Good

```python
import os

import ray.train
import torch.distributed as dist
from ray.train.torch import TorchTrainer


def train_func():
    if dist.get_rank() == 0:
        os.makedirs("/mnt/shared/logs", exist_ok=True)
    dist.barrier()


TorchTrainer(train_func, scaling_config=ray.train.ScalingConfig(num_workers=2)).fit()
```

## Limits

Calls on a subgroup, `send` and `recv`, and Accelerate's `save_state` under plain DDP are not sync
points. Nor are passes under `no_sync` or `Join`, a DDP forward pass that follows one without
gradients, or anything in a Lightning trainer on one device. To evaluate on one rank under DDP, call
`model.module(x)`, which makes no collective.

Ranks that take turns, as under `step % world_size == rank`, are not compared. Nor are two loops
that may make up for each other, such as over `range(rank)` and `range(world_size - rank)`.
"""

from raylint.analysis.trace.logic import RANK
from raylint.analysis.trace.steps import REPORT
from raylint.rules.base import Rule
from raylint.rules.ranks.divergence import divergences
from raylint.rules.ranks.wording import divergence_causes, the_sync_point, who_reaches


class CollectiveOnSomeRanks(Rule):
    code = "RAY302"
    covers_unknown_jobs = True

    def check_job(self) -> None:
        for each in divergences(self.run):
            if each.cause == RANK and each.sync.kind != REPORT:
                self.report(
                    each.governed.site,
                    f"{who_reaches(self.run, each)} {the_sync_point(each)}, which waits for every "
                    "rank, so training hangs; make every rank reach it",
                    causes=divergence_causes(each, "this depends on the rank"),
                )
