"""The workers together read only part of the data.

`get_dataset_shard` already gives each worker its own rows. A `DistributedSampler` behind it,
whether your own or one that `prepare_data_loader`, Lightning, Accelerate or Transformers adds,
keeps only a share of that share: on four workers, three quarters of the rows are left out of each
epoch. So it is when a sharded loader is given to `accelerator.prepare`.

A sampler that is given the local rank, with the world size as its number of replicas, is right on
one node. On several, each node reads the same shares, and nobody reads the others.

## Bad

```python
import ray.data
import ray.train
import torch
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    frame = ray.train.get_dataset_shard("train").materialize().to_pandas()
    loader = DataLoader(TensorDataset(torch.tensor(frame.to_numpy())), batch_size=32)
    for (rows,) in prepare_data_loader(loader):
        print(rows.shape)


TorchTrainer(
    train_func,
    datasets={"train": ray.data.read_parquet("/data/train")},
    scaling_config=ray.train.ScalingConfig(num_workers=4),
).fit()
```

## Good

```python
import ray.data
import ray.train
import torch
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    frame = ray.train.get_dataset_shard("train").materialize().to_pandas()
    loader = DataLoader(TensorDataset(torch.tensor(frame.to_numpy())), batch_size=32)
    for (rows,) in prepare_data_loader(loader, add_dist_sampler=False):
        print(rows.shape)


TorchTrainer(
    train_func,
    datasets={"train": ray.data.read_parquet("/data/train")},
    scaling_config=ray.train.ScalingConfig(num_workers=4),
).fit()
```

## Limits

A part that the code takes by rank, as in `rows[rank::world_size]`, counts as a shard. The rule is
silent on an iterable dataset under `prepare_data_loader` or Lightning, which add no sampler to one;
with `use_distributed_sampler=False`; and on a dataset that `datasets_to_split` leaves out. The
local rank is not reported under `STRICT_PACK`, which keeps the workers on one node. A torch
`Dataset` that indexes the shard itself crashes first, and is reported as RAY901.
"""

from raylint.analysis.trace.values import fixed
from raylint.rules.base import Rule
from raylint.rules.training.resharding import local_rank_samplers, second_splits


class WrongShard(Rule):
    code = "RAY411"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def check_job(self) -> None:
        count = self.job.worker_count
        kept = f"only 1/{count} of the rows" if count else "only a part of the rows"
        for split in second_splits(self.run):
            self.report(
                split.site,
                f"{split.splitter} splits data that is already this worker's share, so an epoch "
                f"has {kept}; {split.remedy}",
                causes=[(split.share.site, "each worker gets its own rows here")],
                root_cause=split.share,
            )
        scaling = self.job.scaling.made_by if self.job.scaling is not None else None
        if scaling is not None and fixed(scaling.args.get("placement_strategy")) == "STRICT_PACK":
            return
        for site, sampler in local_rank_samplers(self.run):
            self.report(
                site,
                "this gives a sampler the local rank, so on several nodes some shares of the data "
                "are read twice and others never; give it get_context().get_world_rank()",
                causes=[(None if sampler == site else sampler, "the sampler")],
            )
