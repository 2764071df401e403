"""`prepare_data_loader` throws away the loader's own sampler.

With several workers it builds a new loader around the same dataset, with a `DistributedSampler` in
place of the one that you gave. Class weights are lost, and a subset becomes the whole dataset, so
rows held out for validation are trained on. Ray only logs a warning. A `batch_sampler` is dropped
too, and single rows are then collated as if they were batches; Train V2 raises a `ValueError`
instead from Ray 2.61.

## Bad

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader, Subset, SubsetRandomSampler, TensorDataset


def train_func():
    rows = TensorDataset(*torch.load("/data/all.pt"))
    loader = DataLoader(rows, batch_size=32, sampler=SubsetRandomSampler(range(800)))
    for x, y in prepare_data_loader(loader):
        print(x.shape)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Good

```python
import torch
from ray.train import ScalingConfig
from ray.train.torch import TorchTrainer, prepare_data_loader
from torch.utils.data import DataLoader, Subset, TensorDataset


def train_func():
    rows = TensorDataset(*torch.load("/data/all.pt"))
    loader = DataLoader(Subset(rows, range(800)), batch_size=32, shuffle=True)
    for x, y in prepare_data_loader(loader):
        print(x.shape)


TorchTrainer(train_func, scaling_config=ScalingConfig(num_workers=4)).fit()
```

## Limits

The rule is silent on a `DistributedSampler` and its subclasses, on a plain `RandomSampler` or
`SequentialSampler`, with `add_dist_sampler=False`, and with one worker. A sampler from a library
that raylint does not know may be a `DistributedSampler`, so it is not reported.
"""

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.ranks import with_several_workers
from raylint.analysis.trace.loaders import is_iterable_dataset
from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    YES,
    Obj,
    Seq,
    Unknown,
    Value,
    default_of,
    fixed,
    made_by,
    options_of,
)
from raylint.knowledge import training as known
from raylint.knowledge.libraries.python import RANGE
from raylint.knowledge.libraries.ray import PREPARE_LOADER
from raylint.knowledge.libraries.torch import LOADER
from raylint.rules.base import Rule
from raylint.rules.training.shares import is_distributed_sampler
from raylint.rules.training.wording import written_callee

_OWN_SHARE = "pass add_dist_sampler=False, and make the sampler give each rank its own rows"


class SamplerReplaced(Rule):
    code = "RAY410"

    def applies(self) -> bool:
        return self.job.has_several_workers

    def on_call(self, call: Call) -> None:
        if call.name != PREPARE_LOADER:
            return
        run, flag = self.run, call.args.get("add_dist_sampler", 1) or YES
        flags = cases_of(run, flag, with_several_workers(run, call))
        adds = run.logic.any_of(path for path, each in flags if fixed(each) is True)
        for path, loader in cases_of(run, call.args.get("data_loader", 0), adds):
            if type(loader) is Obj and loader.type_name == LOADER and _is_rebuilt(loader):
                self._check(call, loader, path)

    def _check(self, call: Call, loader: Obj, path: Formula) -> None:
        preparing = written_callee(call)
        for _, batching in cases_of(self.run, loader.slots.get("batch_sampler"), path):
            if isinstance(batching, Obj | Seq):
                outcome = (
                    "refuses a loader with a batch_sampler, so the job fails with a ValueError"
                    if self.target.v2_since(*known.BATCH_SAMPLER_REFUSED_FROM)
                    else "drops this loader's batch_sampler, so its batches are broken"
                )
                causes = [(batching.site, "the batch sampler")]
                self.report(call.site, f"{preparing} {outcome}; {_OWN_SHARE}", causes=causes)
                return
        for _, sampler in cases_of(self.run, loader.slots.get("sampler"), path):
            if _chooses_rows(sampler):
                is_subset = made_by(sampler, "torch.utils.data.SubsetRandomSampler")
                self.report(
                    call.site,
                    f"{preparing} replaces this loader's sampler with a DistributedSampler, so an "
                    "epoch has every row of the dataset once; "
                    + ("give the loader a Subset, and no sampler" if is_subset else _OWN_SHARE),
                    causes=[(sampler.site, "this sampler is never used")],
                )
                return


def _is_rebuilt(loader: Obj) -> bool:
    datasets = options_of(loader.slots.get("dataset"))
    return Slot.ORIGINAL not in loader.slots and not any(map(is_iterable_dataset, datasets))


def _chooses_rows(sampler: Value) -> bool:
    """Whether it does more than give every row once, in order or shuffled."""
    if type(sampler) is Obj and sampler.cls is not None:
        bases = sampler.cls.outside_bases
        is_known = all(each.startswith(("torch.", "typing.", "collections.")) for each in bases)
        is_own = any("__iter__" in cls.slots for cls in sampler.cls.lineage)
        is_selective = is_own or sampler.type_name in known.SELECTIVE_SAMPLERS
        return is_known and is_selective and not is_distributed_sampler(sampler)
    if (draws := made_by(sampler, "torch.utils.data.RandomSampler")) is not None:
        count = draws.args.keywords.get("num_samples")
        is_computed = type(count) is Unknown and count.how is How.OPERATOR
        is_limited = is_computed or type(fixed(default_of(count))) is int
        return is_limited or fixed(draws.args.get("replacement", 1)) is True
    return type(sampler) is Seq or sampler.type_name in (*known.SELECTIVE_SAMPLERS, RANGE)
