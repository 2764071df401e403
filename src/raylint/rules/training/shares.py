"""Data of which each rank holds only its own share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.logic import RANK, RANK_TRACE
from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.provenance import history, inputs_of, reachable
from raylint.analysis.trace.signatures import function_behind
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    NONE,
    Kind,
    Obj,
    Text,
    Unknown,
    Value,
    fixed,
    kind_of,
    made_by,
    options_of,
)
from raylint.knowledge.libraries.ray import BATCHES
from raylint.knowledge.libraries.torch import DISTRIBUTED_SAMPLER, LOADER
from raylint.knowledge.training import SUMMARIES

_NOT_ROWS = (How.FORWARD, How.LENGTH, How.PROPERTY, How.SHARED, How.FORMAT)
_SAMPLER_CLASS = DISTRIBUTED_SAMPLER.removesuffix("()")


def own_share(dataset: Value) -> Value | None:
    """The Ray shard, or the part chosen by rank, that the dataset's rows come from."""
    return next(filter(_is_a_share, reachable([dataset], _rows_behind)), None)


def _is_a_share(value: Value) -> bool:
    if type(value) is Obj and Slot.IS_SPLIT in value.slots:
        return True
    if type(value) is Unknown and value.how is How.SUBSCRIPT:
        key = value.inputs[-1]
        return type(key) is Unknown and key.how is How.SLICE and bool(key.variance & RANK)
    call = value.made_by
    if call is not None and (call.method == "shard" or call.name.endswith("split_dataset_by_node")):
        return any(each.variance & RANK for each in call.args.values)
    subset = made_by(value, "torch.utils.data.Subset")
    indices = subset.args.get("indices", 1) if subset is not None else None
    ranges = (made_by(each, "builtins.range") for each in history(indices or NONE))
    return any(each.variance & RANK for call in ranges if call for each in call.args.values)


def last_name(call: Call) -> str:
    return call.method or call.name.rpartition(".")[2]


def _rows_behind(value: Value) -> Sequence[Value]:
    call = value.made_by
    if call is not None and last_name(call) in SUMMARIES:
        return ()
    if type(value) is Unknown:
        is_gathered = value.changes is not None and not value.variance & RANK_TRACE
        return () if value.how in _NOT_ROWS or is_gathered else value.inputs
    if type(value) is not Obj:
        return () if type(value) is Text else inputs_of(value)
    if value.is_module:
        return ()
    if value.cls is not None and value.slots:
        return _measured(value) or list(value.slots.values())
    return [*value.slots.values(), *(call.args.values if call is not None else ())]


def _measured(dataset: Obj) -> list[Value]:
    """The attributes of a project's dataset that its length is taken from."""
    length = function_behind(own_method(dataset, "__len__"))
    used = words_in(length.node) if length is not None else frozenset()
    held = [value for name, value in dataset.slots.items() if name in used]
    return [each for each in held if kind_of(each) is not Kind.NUMBER]


def is_distributed_sampler(sampler: Value) -> bool:
    bases = sampler.cls.outside_bases if type(sampler) is Obj and sampler.cls else ()
    return sampler.type_name == DISTRIBUTED_SAMPLER or _SAMPLER_CLASS in bases


def splits_rows(sampler: Value) -> bool:
    """A sampler that is told of one replica gives every rank every row."""
    call = sampler.made_by
    is_whole = call is not None and fixed(call.args.get("num_replicas", 1)) == 1
    return is_distributed_sampler(sampler) and not is_whole


def samplers_of(loader: Obj) -> Iterator[Value]:
    """Its own, and the one in its batch sampler."""
    yield from options_of(loader.slots.get("sampler"))
    for each in options_of(loader.slots.get("batch_sampler")):
        if (batching := made_by(each, "torch.utils.data.BatchSampler")) is not None:
            yield from options_of(batching.args.get("sampler", 0))


def gives_own_batches(source: Value) -> bool:
    """For a loader, or the batches of a shard."""
    if type(source) is not Obj or source.type_name not in (LOADER, BATCHES):
        return False
    rows = source.slots.get("dataset") or source.slots.get(Slot.SOURCE, NONE)
    return any(map(splits_rows, samplers_of(source))) or own_share(rows) is not None


def sampler_constructions(calls: list[Call]) -> Iterator[tuple[Call, Value]]:
    """Each call that sets up a `DistributedSampler`, also for a subclass, with that sampler."""
    for call in calls:
        if call.name == _SAMPLER_CLASS:
            yield call, call.result
        elif call.name == f"{DISTRIBUTED_SAMPLER}.__init__" and call.receiver is not None:
            yield call, call.receiver
