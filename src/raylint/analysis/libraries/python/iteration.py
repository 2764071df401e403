"""What iterating a value gives, through `enumerate`, `zip`, `tqdm` and the like."""

from __future__ import annotations

from raylint.analysis.libraries.torch.loaders import batch_of
from raylint.analysis.machine.containers import any_item, key_value
from raylint.analysis.machine.operators import fold
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import new_object
from raylint.analysis.trace.logic import DIVERGENT, RANDOM, RANK_TRACE
from raylint.analysis.trace.members import own_method, tuple_fields
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    MISSING,
    Choice,
    Const,
    Dict,
    Kind,
    Obj,
    Seq,
    Unknown,
    Value,
    exact_items,
    fixed,
    options_of,
)
from raylint.knowledge.libraries.python import RANGE
from raylint.knowledge.libraries.ray import BATCHES
from raylint.knowledge.libraries.torch import LOADER
from raylint.knowledge.library import under
from raylint.source.parsing import Site

_PASS_THROUGH = under("itertools", "islice cycle chain") | under("builtins", "enumerate zip")


def element(m: Machine, iterable: Value, site: Site) -> Value:
    if type(iterable) is Choice:
        # A progress bar on one rank alone does not make two passes of one.
        iterable = m.choose((gate, _without_bar(each)) for gate, each in iterable.options)
    if type(iterable) is Choice:
        return m.each(iterable, site, lambda each: element(m, each, site))
    if type(iterable) is Seq:
        return any_item(m, iterable) if iterable.slots else Unknown()
    if type(iterable) is Dict:
        return m.derive(How.KEY, [m.one_of(map(key_value, list(iterable.slots)[:1]))])
    if method := own_method(iterable, "__iter__"):
        iterator = m.call(method, Arguments(), site)
        step = own_method(iterator, "__next__")
        return m.call(step, Arguments(), site) if step else _plain_element(m, iterator, site)
    return _plain_element(m, iterable, site)


def _without_bar(iterable: Value) -> Value:
    view = iterable.made_by
    if type(iterable) is not Obj or view is None or view.name in _PASS_THROUGH:
        return iterable
    return iterable.slots.get(Slot.VIEW, iterable)


def _plain_element(m: Machine, iterable: Value, site: Site) -> Value:
    if type(iterable) is Seq:
        return element(m, iterable, site)
    if type(iterable) is Obj:
        if iterable.type_name in (LOADER, BATCHES):
            return batch_of(m, iterable, site)
        if Slot.STARTED in iterable.slots:
            return iterable.slots[Slot.STARTED]
        if Slot.VIEW in iterable.slots and iterable.made_by is not None:
            return _through(m, iterable.made_by, site)
        if iterable.type_name == RANGE:
            return Unknown(How.ITEM, (iterable,), Kind.NUMBER, variance=iterable.variance)
        if (fields := tuple_fields(iterable)) is not None:
            return m.one_of(fields)
    item = Unknown(How.ITEM, (iterable,), variance=m.variance(iterable))
    if type(iterable) is Unknown:
        item.device = iterable.device
        item.kind = Kind.TENSOR if iterable.kind is Kind.TENSOR else Kind.ANY
    return item


def _through(m: Machine, view: Call, site: Site) -> Value:
    if view.name in ("builtins.zip", "itertools.chain"):
        items = [m.present(element(m, each, site)) for each in view.args.positional]
        if view.args.more_positional is not None:
            return m.derive(How.ITEM, [*items, view.args.more_positional])
        return m.sequence(items, "tuple") if view.name == "builtins.zip" else m.one_of(items)
    item = element(m, view.args.first or Unknown(), site)
    if view.name == "builtins.enumerate":
        return m.sequence((Unknown(How.INDEX, kind=Kind.NUMBER), m.present(item)), "tuple")
    return item


@models(_PASS_THROUGH)
def view_of(m: Machine, call: Call) -> Value | None:
    source = call.args.positional[0] if call.args.positional else call.args.get("iterable")
    if source is None:
        return None
    columns = [exact_items(each) for each in call.args.positional]
    rows = [column for column in columns if column is not None]
    if call.name == "builtins.zip" and len(rows) == len(columns):
        return m.sequence((m.sequence(row, "tuple") for row in zip(*rows, strict=False)), "list")
    start = fixed(call.args.get("start", 1) or Const(0))
    if call.name == "builtins.enumerate" and columns[:1] != [None] and rows and type(start) is int:
        pairs = (m.sequence((Const(i), item), "tuple") for i, item in enumerate(rows[0], start))
        return m.sequence(pairs, "list")
    view = new_object(m, call)
    view.slots[Slot.VIEW] = source
    if type(source) is Obj and Slot.UNEVEN in source.slots:
        view.slots[Slot.UNEVEN] = source.slots[Slot.UNEVEN]
    return view


@models("builtins.range")
def range_of(m: Machine, call: Call) -> Value:
    numbers, bounds = new_object(m, call, RANGE), call.args.positional
    varying = [each for each in bounds if each.variance & DIVERGENT]
    numbers.variance &= RANK_TRACE | RANDOM
    # `range(start, start + share)` and `range(rank, n, size)` are how equal shares are dealt out.
    if len(bounds) <= 2 and len(varying) == 1:
        numbers.slots[Slot.UNEVEN] = varying[0]
    elif len(bounds) == 2 and varying:
        length = fold(m, "-", lambda start, stop: stop - start, bounds)
        if type(length) is Choice and all(type(each) is Const for each in options_of(length)):
            numbers.slots[Slot.UNEVEN] = length
    return numbers


@models("builtins.iter")
def _iter(m: Machine, call: Call) -> Value:
    iterator = new_object(m, call)
    iterator.slots[Slot.STARTED] = m.present(element(m, call.args.first or Unknown(), call.site))
    return iterator


@models("builtins.next")
def _next(m: Machine, call: Call) -> Value:
    iterator = call.args.first or Unknown()
    step = own_method(iterator, "__next__")
    item = m.call(step, Arguments(), call.site) if step else element(m, iterator, call.site)
    fallback = call.args.positional[1] if len(call.args.positional) > 1 else MISSING
    return m.present(m.one_of([m.present(item), fallback] if fallback is not MISSING else [item]))


@models("builtins.map")
def _map(m: Machine, call: Call) -> Value | None:
    if len(call.args.positional) < 2:
        return None
    function, *sources = call.args.positional
    items = [m.present(element(m, source, call.site)) for source in sources]
    return m.many(m.call(function, Arguments(items), call.site), "list", call.site)
