"""Which values are Ray Data's batches or rows, and so are dicts of columns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import alternatives, evaluations
from raylint.analysis.trace.loaders import unprepared
from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Frame
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    Dict,
    Obj,
    Unknown,
    Value,
    default_of,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge import ray_data as known
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.lightning import BATCH_CHANGERS, LOADER_OF_STEP
from raylint.source.tree import dotted_name


class Batch(NamedTuple):
    value: Value
    """As Ray gave it, before any copy."""
    giver: Call
    """The call of `iter_torch_batches`, `map_batches` or the like."""

    @property
    def is_a_row(self) -> bool:
        return self.giver.name in known.ROW_MAPS or self.giver.method == "iter_rows"


def batch_behind(run: Run, value: Value) -> Batch | None:
    if type(value) is Dict:
        return _rebuilt(run, value)
    if type(value) is not Unknown:
        return None
    call = value.made_by
    if call is not None and call.method == "copy" and call.receiver is not None:
        return batch_behind(run, call.receiver)
    giver = _giver_of(run, value)
    return Batch(value, giver) if giver is not None and _gives_dicts(giver) else None


def looks_up_its_parts(run: Run, batch: Batch) -> bool:
    """Whether what unpacking it gave is used as a batch's key, and so was meant to be a name."""

    def is_this(value: Value | None) -> bool:
        behind = (batch_behind(run, each) for each in options_of(value))
        return any(each is not None and each.value is batch.value for each in behind)

    def is_a_part(key: Value) -> bool:
        if type(key) is not Unknown or key.how not in (How.KEY, How.SUBSCRIPT):
            return False
        is_by_position = key.how is How.KEY or type(fixed(key.inputs[-1])) is int
        return is_by_position and is_this(key.inputs[0])

    keys = (key for holder, key in _lookups(run) if is_this(holder))
    return any(is_a_part(each) for key in keys for each in options_of(key))


def _lookups(run: Run) -> Iterator[tuple[Value | None, Value | None]]:
    for frame, node, _ in evaluations(run):
        if isinstance(node, cst.Subscript) and isinstance(index := node.slice[0].slice, cst.Index):
            yield frame.values.get(node.value), frame.values.get(index.value)
    yield from ((c.receiver, c.args.first) for c in run.calls() if c.method in ("get", "pop"))


def _giver_of(run: Run, value: Unknown) -> Call | None:
    if run.transform is not None and value is run.transform.item:
        return run.transform.call
    if value.made_by is not None and value.made_by.name == known.TAKE_BATCH:
        return value.made_by
    if value.how not in (How.BATCH, How.ITEM):
        return None
    sources = value.inputs or _loaders_of_hook(run, value)
    makers = [(unprepared(each) if type(each) is Obj else each).made_by for each in sources]
    is_rays = all(c and c.name in known.ITERATING_CALLS and _gives_dicts(c) for c in makers)
    return makers[0] if makers and is_rays else None


def _gives_dicts(call: Call) -> bool:
    if call.name in known.ROW_MAPS or call.method == "iter_rows":
        return True
    if not all(is_none(call.args.get(name)) for name in ("collate_fn", "_collate_fn")):
        return False
    chosen = call.args.get("batch_format")
    if call.name == known.MAP_GROUPS:
        return bool(fixed(default_of(chosen)) == "numpy")
    return chosen is None or fixed(default_of(chosen)) in known.DICT_FORMATS


def _loaders_of_hook(run: Run, batch: Value) -> list[Value]:
    """What Lightning's loop draws on, for the batch that it gives to a module's step."""
    frame = next((f for f in run.frames if f.call and batch in f.call.args.positional), None)
    if frame is None or frame.call is None or frame.function is None:
        return []
    loop = next((c for c in run.calls(*KNOWN.loops) if c.site == frame.call.site), None)
    found = LOADER_OF_STEP.get((loop.method, frame.function.name)) if loop else None
    if loop is None or found is None:
        return []
    owners = (option for each in loop.args.values for option in options_of(each))
    if any(own_method(owner, hook) for owner in owners for hook in BATCH_CHANGERS):
        return []
    parameter, hook = found
    supplied = [f.result for f in run.frames if _is_hook(f, hook, loop)]
    given = alternatives(run, loop.args.get(*parameter), loop.path)
    direct = [each for each in given if not is_none(each) and not own_method(each, hook)]
    return direct or [each for one in supplied for each in alternatives(run, one, loop.path)]


def _is_hook(frame: Frame, name: str, loop: Call) -> bool:
    is_named = frame.function is not None and frame.function.name == name
    return is_named and frame.call is not None and frame.call.site == loop.site


def _rebuilt(run: Run, dictionary: Dict) -> Batch | None:
    """For `{name: ... for name, column in batch.items()}`."""
    node = dictionary.site.node if dictionary.site is not None else None
    if not isinstance(node, cst.DictComp) or not isinstance(node.for_in.target, cst.Tuple):
        return None
    if dotted_name(node.key) != dotted_name(node.for_in.target.elements[0].value):
        return None
    for part in history(dictionary):
        call = part.made_by
        if call is not None and call.site.node is node.for_in.iter and call.method == "items":
            return batch_behind(run, call.receiver) if call.receiver is not None else None
    return None
