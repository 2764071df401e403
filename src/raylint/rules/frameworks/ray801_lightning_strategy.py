"""A Lightning `Trainer` does not join the job's workers.

Ray has already started the processes and their group, and Lightning must be told so. What happens
otherwise depends on the `Trainer`:

- With the default strategy on one device, each worker silently trains a model of its own.
- With `"ddp"`, or Ray's strategy without `RayLightningEnvironment`, its world is `devices` times
  `num_nodes`. If the job has more workers they fail; if fewer, part of the data is never read.
- Left to count the GPUs itself, it is right only if all workers land on one node.
- A strategy that spawns or forks starts processes that cannot join the group.
- `prepare_trainer` raises a `RuntimeError` for any strategy or environment but Ray's.
- In a Tune trial, DDP on several devices waits for processes that Lightning cannot start there.

## Bad

```python
import lightning.pytorch as pl
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer

from forecasts import Forecaster, Sales


def train_func():
    trainer = pl.Trainer(max_epochs=10)
    trainer.fit(Forecaster(), datamodule=Sales())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Good

```python
import lightning.pytorch as pl
from ray.train import ScalingConfig
from ray.train.lightning import RayDDPStrategy, RayLightningEnvironment, prepare_trainer
from ray.train.torch import TorchTrainer

from forecasts import Forecaster, Sales


def train_func():
    trainer = pl.Trainer(
        max_epochs=10, strategy=RayDDPStrategy(), plugins=[RayLightningEnvironment()]
    )
    prepare_trainer(trainer).fit(Forecaster(), datamodule=Sales())


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Fix

Unsafe: gives the `Trainer` Ray's strategy and environment, sets a number of `devices` to `"auto"`,
and calls `prepare_trainer`. An epoch then has fewer steps. There is no fix in a trial, for a
strategy with a `start_method` that starts processes, or where the strategy or the plugins are built
elsewhere.

## Limits

Plain `"ddp"` is not reported where its world may equal the job's. The rule is silent on a strategy
with a `cluster_environment` of its own, on one device under one worker, on a `Trainer` that only
one rank runs, and on one that only tests or predicts on one device.
"""

from functools import partial

from raylint.analysis.trace.runs import Side
from raylint.rules.base import Rule
from raylint.rules.frameworks.fix_lightning import join_the_job
from raylint.rules.frameworks.lightning_faults import fault_in_trial, fault_in_worker, refusal
from raylint.rules.frameworks.lightning_trainers import trainers


class LightningStrategy(Rule):
    code = "RAY801"
    sides = Side.WORKER | Side.TRAINABLE

    def applies(self) -> bool:
        return self.job.is_tuning or self.job.is_torchs

    def check_job(self) -> None:
        job = self.job
        check = fault_in_trial if job.is_tuning else fault_in_worker
        for trainer in trainers(self.run):
            faults = [refusal(trainer), *(check(trainer, job, each) for each in trainer.loops())]
            fault = next(filter(None, faults), None)
            if fault is None:
                self.leave_alone(trainer.construction.site)
                continue
            self.report(
                trainer.construction.site,
                fault.message,
                causes=[(fault.use.site, "it shows here")],
                fix=None if job.is_tuning else partial(join_the_job, trainer=trainer),
                rests_on=fault.rests_on,
            )
