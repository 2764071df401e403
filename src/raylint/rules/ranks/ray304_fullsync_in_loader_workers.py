"""A torchdata `fullsync()` pipe runs in several loader processes.

`fullsync()` makes a collective call for each item, so that all ranks stop together. Each of a
`DataLoader`'s worker processes gets a copy of the pipe, and each copy joins the process group under
the rank of its parent. With two or more of them they race, over one connection to the group's
store: the job fails in gloo or hangs, unless the copies happen to pair up.

## Bad

```python
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.utils.data import DataLoader
from torchdata.datapipes.iter import IterableWrapper


def train_func():
    pipe = IterableWrapper(range(1000)).sharding_filter().fullsync()
    for batch in DataLoader(pipe, batch_size=10, num_workers=4):
        print(batch)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Good

```python
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer
from torch.utils.data import DataLoader
from torchdata.datapipes.iter import IterableWrapper


def train_func():
    pipe = IterableWrapper(range(1000)).sharding_filter().fullsync()
    for batch in DataLoader(pipe, batch_size=10, num_workers=1):
        print(batch)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Fix

Unsafe: sets `num_workers=1`, when the count is a literal. Loading may become slower.

## Limits

The number of loader workers must be fixed. `fullsync` is gone from torchdata 0.10.
"""

from functools import partial

import libcst as cst

from raylint.analysis.queries.feeds import loader_constructions
from raylint.analysis.queries.ranks import with_several_workers
from raylint.analysis.trace.provenance import ingredients
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Value, fixed, options_of
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.plan import CannotFix
from raylint.rules.base import Rule


class FullsyncInLoaderWorkers(Rule):
    code = "RAY304"

    def check_job(self) -> None:
        for loader in loader_constructions(self.run):
            counts = [fixed(each) for each in options_of(loader.args.get("num_workers", 5))]
            if not counts or any(type(count) is not int or count < 2 for count in counts):
                continue
            fullsync = _fullsync_in(loader.args.get("dataset", 0))
            if fullsync is None:
                self.leave_alone(loader.site)
            elif with_several_workers(self.run, loader):
                self.report(
                    loader.site,
                    f"each of this loader's {min(counts)} processes runs fullsync() under the same "
                    "rank, so the job can hang or fail; set the loader's num_workers to 0 or 1",
                    causes=[(fullsync.site, "this makes a collective call for each item")],
                    fix=partial(
                        _use_one_loader_worker, argument=loader.argument_node("num_workers", 5)
                    ),
                )


def _fullsync_in(dataset: Value | None) -> Call | None:
    makers = (each.made_by for each in ingredients(options_of(dataset)))
    for call in filter(None, makers):
        if call.method == "fullsync" or call.name.startswith("torchdata.FullSync"):
            return call
    return None


def _use_one_loader_worker(editor: Editor, argument: cst.Arg | None) -> Fix:
    if argument is None or not isinstance(argument.value, cst.Integer):
        raise CannotFix
    editor.replace(argument.value, "1")
    return editor.unsafe("set num_workers=1")
