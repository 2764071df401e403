"""A sharded loader shuffles in the same way in every epoch.

A `DistributedSampler`, which is also what `prepare_data_loader` puts in, shuffles by a seed and an
epoch number, so that the ranks agree on the order. The number changes only when `set_epoch` is
called. Without that, each worker sees the same rows in the same batches in every epoch.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader, prepare_model
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    loader = DataLoader(TensorDataset(*torch.load("/data/train.pt")), batch_size=32, shuffle=True)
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

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader, prepare_model
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    loader = DataLoader(TensorDataset(*torch.load("/data/train.pt")), batch_size=32, shuffle=True)
    loader = prepare_data_loader(loader)
    model = prepare_model(torch.nn.Linear(8, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for epoch in range(10):
        if hasattr(loader.sampler, "set_epoch"):
            loader.sampler.set_epoch(epoch)
        for x, y in loader:
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(model(x), y).backward()
            optimizer.step()


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Fix

Unsafe: calls `set_epoch` at the top of a loop over a `range`. The call is guarded where the loader
may have another sampler, as a prepared one has with one worker.

## Limits

The rule is silent on a loader that is not known to shuffle, is iterated once, is only evaluated on,
or is driven by a framework. Any `set_epoch` on the sampler counts, wherever it is and whatever it
is given.
"""

from functools import partial

from raylint.analysis.queries.feeds import passes
from raylint.knowledge.libraries.torch import LOADER
from raylint.rules.base import Rule
from raylint.rules.training.feeding import epoch_loop, repeated_orders
from raylint.rules.training.fix_training import call_set_epoch


class MissingSetEpoch(Rule):
    code = "RAY403"

    def check_job(self) -> None:
        found = repeated_orders(self.run)
        for loop, repeats in found.items():
            with self.run.at(repeats[0].iteration):
                self.report(
                    loop.site,
                    "set_epoch() is never called, so each worker sees the same rows in the same "
                    "order in every epoch; call the sampler's set_epoch(epoch) at the top of this "
                    "loop, if it has that method (with one worker Ray adds no such sampler)",
                    causes=[(repeats[0].sampler.site, "only set_epoch() makes this reshuffle")],
                    fix=partial(call_set_epoch, loop=loop, repeats=repeats),
                )
        # The same loop may serve another job with a dataset shard, which has no sampler.
        for each in passes(self.run):
            other = epoch_loop(each)
            if other is not None and other not in found and each.source.type_name != LOADER:
                self.leave_alone(other.site)
