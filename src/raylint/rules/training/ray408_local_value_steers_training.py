"""Each rank cuts its learning rate by its own loss.

DDP keeps replicas alike only while every rank makes the same update. `ReduceLROnPlateau` lowers the
learning rate when the number that it is given stalls. A loss from a rank's own share of the data
stalls in a different epoch on each rank, so the rates part, and the weights with them. Nothing
fails, and the checkpoint holds just one of several models. Lightning does not reduce the value that
a scheduler's `monitor` names either, unless it is logged with `sync_dist=True`.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader, prepare_model
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    loader = prepare_data_loader(DataLoader(TensorDataset(*torch.load("/data/train.pt")), 32))
    model = prepare_model(torch.nn.Linear(8, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer)
    for epoch in range(50):
        total = torch.zeros(())
        for x, y in loader:
            loss = torch.nn.functional.mse_loss(model(x), y)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.detach()
        scheduler.step(total)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader, prepare_model
from torch.utils.data import DataLoader, TensorDataset


def train_func():
    loader = prepare_data_loader(DataLoader(TensorDataset(*torch.load("/data/train.pt")), 32))
    model = prepare_model(torch.nn.Linear(8, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer)
    for epoch in range(50):
        total = torch.zeros(())
        for x, y in loader:
            loss = torch.nn.functional.mse_loss(model(x), y)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.detach()
        torch.distributed.all_reduce(total)
        scheduler.step(total)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Limits

The rule is silent on a value that has been reduced or broadcast, or that a torchmetrics object
computes; on data that is not known to be split between the workers; and where a collective carries
the learning rate itself.
"""

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.ranks import with_several_workers
from raylint.analysis.trace.steps import Call
from raylint.rules.base import Rule
from raylint.rules.training.local_values import local_sources, logged_sources
from raylint.rules.training.plateaus import (
    has_replicas,
    monitors,
    shares_learning_rate,
    steps_a_plateau,
)

_OUTCOME = "so their learning rates and then their weights drift apart"


class LocalValueSteersTraining(Rule):
    code = "RAY408"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def on_call(self, call: Call) -> None:
        run = self.run
        if not steps_a_plateau(run, call) or not has_replicas(run) or shares_learning_rate(run):
            return
        given = cases_of(run, call.args.get("metrics", 0), with_several_workers(run, call))
        for source in [each for _, value in given for each in local_sources(run, value)][:1]:
            remedy = "log it with sync_dist=True" if source.log else "all_reduce it first"
            self.report(
                call.site,
                f"the ranks each step the scheduler with a value from their own data, {_OUTCOME}; "
                f"{remedy}",
                causes=[
                    (source.site, "each rank gets its own batches here"),
                    (source.log.site if source.log else None, "it is logged here"),
                ],
            )

    def check_job(self) -> None:
        for key, monitor, scheduler in monitors(self.run):
            for log in dict.fromkeys(each.log for each in logged_sources(self.run, key)):
                if log is not None:
                    self.report(
                        log.site,
                        f'the ranks each step the scheduler with their own "{key}", {_OUTCOME}; '
                        "log it with sync_dist=True",
                        causes=[(scheduler.site, f'this scheduler monitors "{key}"')],
                        rests_on=[monitor],
                    )
