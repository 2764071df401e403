"""An attribute exists only with another number of workers.

Ray wraps the model in `DistributedDataParallel`, and gives the loader a `DistributedSampler`, only
when there are several workers. With one there is no `model.module`, `model.device` or
`sampler.set_epoch`. With several, the wrapper hides the model's own methods, submodules and
attributes. Either way the worker raises `AttributeError`, often at the first checkpoint.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 1))
    torch.save(model.module.state_dict(), "/data/model.pt")


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_model


def train_func():
    model = prepare_model(torch.nn.Linear(8, 1))
    torch.save(getattr(model, "module", model).state_dict(), "/data/model.pt")


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=1)).fit()
```

## Fix

Safe, with one worker: `getattr(model, "module", model)`, `next(model.parameters()).device`, or a
`hasattr` test around `set_epoch`. These work at any count. The test is unsafe if an argument makes
a call that may have an effect, and is not made if one assigns with `:=`. A hidden method has no
fix, because a training step that goes around the wrapper is not synchronized.

## Limits

`num_workers` must be fixed or have a default. The rule is silent behind `hasattr`, `isinstance`, a
test of the world size or a handler for the error, and on attributes that the model has itself.
"""

from functools import partial

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.logic import FALSE, TRUE
from raylint.analysis.trace.steps import Read
from raylint.analysis.trace.values import default_of, fixed
from raylint.rules.base import Rule, defaults_behind
from raylint.rules.training.fix_training import work_at_any_count
from raylint.rules.training.wrapping import (
    is_hidden_by_wrapper,
    is_missing_with_one_worker,
    is_unguarded,
)

_REMEDIES = {
    "module": 'use `getattr({0}, "module", {0})`',
    "device": "use `next({0}.parameters()).device`",
    "set_epoch": 'call it only if `hasattr({0}, "set_epoch")`',
}


class WrongWrapperAttribute(Rule):
    code = "RAY404"

    def on_read(self, read: Read) -> None:
        node = read.site.node
        if not isinstance(node, cst.Attribute):
            return
        is_missing = is_missing_with_one_worker(read)
        if not is_missing and not is_hidden_by_wrapper(read):
            return
        several = self.run.logic.by_default(self.job.several)
        if several != (FALSE if is_missing else TRUE) or not is_unguarded(self.run, read):
            return
        owner, count = read.site.at(node.value).source, fixed(default_of(self.job.workers))
        workers = "one worker" if is_missing else f"{count or 'several'} workers"
        workers += "" if self.job.several in (TRUE, FALSE) else " (the default)"
        raises = f"so `{owner}.{read.name}` raises AttributeError"
        if is_missing:
            lack = (
                "adds no DistributedSampler"
                if read.name == "set_epoch"
                else "does not wrap the model"
            )
            self.report(
                read.site,
                f"with {workers} Ray {lack}, {raises}; {_REMEDIES[read.name].format(owner)}",
                causes=[
                    (read.receiver.site, "this wraps only with several workers"),
                    *defaults_behind(self.job.workers),
                ],
                fix=partial(work_at_any_count, node=node),
            )
        else:
            is_called = FileNames(read.site.file).call_of(node) is not None
            for_gradients = ", or call it from forward() for gradients"
            members = "methods" if is_called else "attributes"
            at_any_count = f'getattr({owner}, "module", {owner})'
            bare = f"{owner}.module" if self.job.several == TRUE else at_any_count
            self.report(
                read.site,
                f"with {workers} `{owner}` is a DistributedDataParallel, {raises}; "
                f"use `{bare}.{read.name}`{for_gradients if is_called else ''}",
                causes=[(read.receiver.site, f"this wrapper hides the model's own {members}")],
                rests_on=[self.job.workers],
            )
