"""Every worker trains on the whole dataset.

A `DataLoader` knows nothing of the other workers. `prepare_data_loader` returns a new loader that
gives each of them its own share of the rows. Without it, an epoch on four workers takes as long as
on one and sees every row four times. If the loader does not shuffle, all four compute the very same
gradients. The same holds for a Ray `Dataset` that is read in the worker, captured, or passed in the
config: Ray splits only what the trainer gets in `datasets=`.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    loader = DataLoader(TensorDataset(*torch.load("/data/train.pt")), batch_size=32)
    model = prepare_model(torch.nn.Linear(8, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for epoch in range(10):
        for x, y in loader:
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(model(x), y).backward()
            optimizer.step()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader, prepare_model
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    loader = DataLoader(TensorDataset(*torch.load("/data/train.pt")), batch_size=32)
    loader = prepare_data_loader(loader)
    model = prepare_model(torch.nn.Linear(8, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for epoch in range(10):
        for x, y in loader:
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(model(x), y).backward()
            optimizer.step()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Fix

Unsafe: passes the loader through `prepare_data_loader`, or assigns a dropped result. An epoch then
has fewer steps. There is no fix in a helper that also builds other loaders or runs on the driver.

## Limits

The rule is silent on a loader with a `DistributedSampler` or a sampler that raylint does not know,
on a dataset that may be iterable, on data that is chosen by rank or drawn at random in the worker,
on a loader that is only evaluated on or that a framework prepares, and under tensor or pipeline
parallelism.
"""

from functools import partial

from raylint.analysis.queries.feeds import loader_constructions
from raylint.rules.base import Rule
from raylint.rules.training.datasets import whole_datasets
from raylint.rules.training.feeding import whole_passes
from raylint.rules.training.fix_training import bind_result, prepare_loader
from raylint.rules.training.wording import each_worker, written_callee


class DataNotSharded(Rule):
    code = "RAY402"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def check_job(self) -> None:
        outcome = f"{each_worker(self.job)} trains on the whole dataset"
        others = set(loader_constructions(self.run))
        for construction, iteration, preparing in whole_passes(self.run):
            others.discard(construction)
            causes = [(iteration.site, "every worker gets every row here")]
            if preparing is None:
                self.report(
                    construction.site,
                    f"nothing shards this loader, so {outcome}; "
                    "pass it through prepare_data_loader(), and iterate what that returns",
                    causes=causes,
                    fix=partial(prepare_loader, construction=construction),
                )
            elif preparing.is_dropped:
                self.report(
                    preparing.site,
                    f"the result of {written_callee(preparing)} is dropped, so {outcome}; "
                    "assign it, and iterate that",
                    causes=causes,
                    fix=partial(bind_result, call=preparing, use=iteration),
                )
            else:
                self.report(
                    construction.site,
                    f"this loader is iterated in place of the prepared one, so {outcome}; "
                    f"iterate what {written_callee(preparing)} returns",
                    causes=causes,
                )
        for batches, source in whole_datasets(self.run):
            self.report(
                batches.site,
                f"Ray splits only the datasets that the trainer is given, so {outcome}; "
                "pass it in the trainer's datasets=, and iterate get_dataset_shard()",
                causes=[(source.site, "every worker gets all of this")],
            )
        for construction in others:
            self.leave_alone(construction.site)
