"""A worker's dataset shard is used as if it were a Dataset or a list.

`get_dataset_shard` returns a `DataIterator`, a stream of this worker's rows. It has no length and
no index, cannot be looped over, and lacks the methods of a `Dataset`, such as `count`,
`map_batches` and `to_pandas`. What its `iter_torch_batches()` returns can be looped over, and no
more: it has no length either. Each raises `TypeError` or `AttributeError` in every worker, also
from inside a torch `Dataset` whose `__len__` or `__getitem__` takes the shard for a list.

## Bad

```python
import ray.data
import ray.train
from ray.train.torch import TorchTrainer


def train_func():
    shard = ray.train.get_dataset_shard("train")
    print("steps in an epoch:", shard.count() // 32)


TorchTrainer(train_func, datasets={"train": ray.data.range(1000)}).fit()
```

## Good

```python
import ray.data
import ray.train
from ray.train.torch import TorchTrainer


def train_func(config):
    workers = ray.train.get_context().get_world_size()
    print("steps in an epoch:", config["rows"] // workers // 32)


rows = ray.data.range(1000)
TorchTrainer(train_func, train_loop_config={"rows": rows.count()}, datasets={"train": rows}).fit()
```

## Limits

`shard.materialize()` gives a real Dataset. The rule is silent behind `hasattr` or `isinstance`,
where the error is handled, under a `DataConfig` class of your own, and before Ray 2.3, when a shard
was a Dataset. A torch `Dataset` that holds a shard is checked where your own code loops over its
loader, and not where a framework does.
"""

import libcst as cst

from raylint.analysis.queries.cases import alternatives
from raylint.analysis.trace.loaders import viewed
from raylint.analysis.trace.signatures import function_behind
from raylint.analysis.trace.steps import Call, Iteration, Step
from raylint.analysis.trace.values import Obj, Value, is_none, is_own_code, options_of
from raylint.knowledge import ray_data as known
from raylint.knowledge import timeline
from raylint.knowledge.libraries.ray import BATCHES, SHARD
from raylint.knowledge.libraries.torch import LOADER
from raylint.knowledge.library import under, words
from raylint.knowledge.versions import Target
from raylint.rules.base import Rule
from raylint.rules.data.probing import depends_on_its_type, is_attempt
from raylint.source.parsing import Site

_ITERATING = under("builtins", "iter next list enumerate zip")
_OF_A_LOADER = words("dataset sampler batch_size")
_SIZES = words("count num_rows num_blocks size_bytes dataset")
_COUNT = "count the rows on the driver and pass the number in train_loop_config"
_NO_LOADER = "loop over the shard's iter_torch_batches(), with no DataLoader"
_DATASET_METHODS = words("__len__ __getitem__ __getitems__")
_ITERATE = "loop over its iter_torch_batches(), iter_batches() or iter_rows()"


class ShardUsedAsDataset(Rule):
    code = "RAY901"
    covers_unknown_jobs = True

    def applies(self) -> bool:
        is_custom = any(map(is_own_code, options_of(self.job.argument("dataset_config"))))
        has_shard = any(call.name.endswith(".get_dataset_shard") for call in self.run.calls())
        return has_shard and not is_custom and self.target.since(*known.SHARDS_ARE_ITERATORS_FROM)

    def on_call(self, call: Call) -> None:
        given = call.args.positional[0] if call.args.positional else None
        if call.name == "builtins.len":
            self._check(call.site, given, (SHARD, BATCHES), "has no length", _COUNT)
        elif call.name in _ITERATING or call.name.startswith("tqdm."):
            self._check(call.site, given, (SHARD,), "cannot be looped over", _ITERATE)

    def on_iteration(self, iteration: Iteration) -> None:
        loader = iteration.source
        if type(loader) is Obj and loader.type_name == LOADER:
            dataset = loader.slots.get("dataset")
            making = (c for c in self.run.calls() if c.name == LOADER.removesuffix("()"))
            built = next((c for c in making if c.args.get("dataset", 0) is dataset), None)
            # With a sampler, it is a mistake about sharding.
            if built is not None and is_none(built.args.get("sampler", 3)):
                lack = "has neither the length nor the index that a DataLoader needs"
                self._check(built.site, dataset, (SHARD, BATCHES), lack, _NO_LOADER)

    def visit_For(self, node: cst.For | cst.CompFor) -> None:
        site = self.step.site.at(node.iter)
        self._check(site, self.value(node.iter), (SHARD,), "cannot be looped over", _ITERATE)

    def visit_ListComp(self, node: cst.BaseSimpleComp | cst.DictComp) -> None:
        self.visit_For(node.for_in)

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_Subscript(self, node: cst.Subscript) -> None:
        remedy = "loop over the shard's batches, and take the columns from those"
        value = self.value(node.value)
        self._check(self.step.site, value, (SHARD, BATCHES), "cannot be indexed", remedy)

    def visit_Attribute(self, node: cst.Attribute) -> None:
        name, site = node.attr.value, self.step.site
        is_assigned = isinstance(site.file.parent(node), cst.AssignTarget)
        if is_assigned or name.startswith("_") or name in known.ITERATOR_MEMBERS:
            return
        is_listed = name in known.DATASET_ONLY or name in _OF_A_LOADER
        if not is_listed and timeline.is_beyond_the_data(self.target):
            return
        lack = f"has no {name}{'()' if name in known.DATASET_ONLY else ''}"
        value, remedy = self.value(node.value), _instead_of(name, self.target)
        self._check(site, value, (SHARD, BATCHES) if is_listed else (SHARD,), lack, remedy, name)

    def _check(
        self,
        site: Site,
        value: Value | None,
        kinds: tuple[str, ...],
        lack: str,
        remedy: str,
        attribute: str = "",
    ) -> None:
        error = "AttributeError" if attribute else "TypeError"
        # Under V1 a shard may also be None.
        options = [e for e in alternatives(self.run, value, self.step.path) if not is_none(e)]
        if not options or not all(_is_stream(each, kinds, attribute) for each in options):
            return
        stream = options[0]
        if is_attempt(self.step, error) or depends_on_its_type(self.run, self.step, stream):
            return
        method = stream.made_by.method if stream.made_by is not None else ""
        subject = f"what {method}() returns" if stream.type_name == BATCHES else "a dataset shard"
        is_a_loaders = _serves_a_loader(self.step)
        self.report(
            site,
            f"{subject} is a stream that {lack}, so this raises {error}; "
            f"{_NO_LOADER if is_a_loaders else remedy}",
            causes=[(stream.site, "the stream comes from here")],
            root_cause=stream if is_a_loaders else None,
        )


def _serves_a_loader(step: Step) -> bool:
    """Whether it is in a method by which a pass over a loader reads a map-style dataset."""
    return any(
        type(each) is Call
        and (method := function_behind(each.callee)) is not None
        and method.name in _DATASET_METHODS
        and any(
            option.type_name == LOADER for option in viewed(each.frame.values.get(each.site.node))
        )
        for each in step.stack()
    )


def _is_stream(value: Value, kinds: tuple[str, ...], attribute: str) -> bool:
    if type(value) is not Obj or value.type_name not in kinds or attribute in value.slots:
        return False
    return value.type_name == SHARD or (
        value.made_by is not None and value.made_by.method in known.ITERATING_METHODS
    )


def _instead_of(name: str, target: Target) -> str:
    if name in _SIZES:
        return _COUNT
    if name in _OF_A_LOADER:
        return "do without it, since Ray Data shards and batches the rows itself"
    if name in known.LAZY_METHODS or "split" in name:
        return f"call {name}() on the driver, before the Dataset goes into datasets="
    if name not in known.DATASET_ONLY or not target.since(*known.SHARDS_MATERIALIZE_FROM):
        return _ITERATE
    return f"use the shard's materialize().{name}(), which holds all of its rows in memory"
