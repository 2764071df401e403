"""What a value was made from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from raylint.analysis.trace.values import Choice, Dict, Obj, Seq, Text, Unknown, Value, options_of
from raylint.knowledge.tensors import SHAPE_ATTRIBUTES, SHAPE_METHODS


def inputs_of(value: Value) -> Sequence[Value]:
    """What the value was directly computed from, or holds."""
    if type(value) is Unknown:
        return value.inputs
    if type(value) is Choice:
        return options_of(value)
    if type(value) is Text:
        return value.parts
    if type(value) is Seq or type(value) is Dict:
        return list(value.slots.values())
    return ()


def history(value: Value, stop_at: frozenset[str] = frozenset()) -> Iterator[Value]:
    """The value and all that went into it, not looking behind the operations in `stop_at`."""
    seen, pending = {value}, [value]
    while pending:
        current = pending.pop()
        yield current
        if type(current) is Unknown and current.how in stop_at:
            continue
        for earlier in inputs_of(current):
            if earlier not in seen:
                seen.add(earlier)
                pending.append(earlier)


_SUMMARIES = {"forward", "len", *(f"{name} of" for name in SHAPE_METHODS | SHAPE_ATTRIBUTES)}


def ingredients(values: Iterable[Value]) -> Iterator[Value]:
    """As `history`, but also through objects; not into modules or behind outputs and sizes."""
    pending = list(values)
    seen = set(pending)
    while pending:
        current = pending.pop()
        yield current
        if type(current) is Unknown and current.how in _SUMMARIES:
            continue
        earlier = list(inputs_of(current))
        if type(current) is Obj and not current.is_module:
            earlier += current.slots.values()
            earlier += current.made_by.args.values if current.made_by is not None else ()
        for each in earlier:
            if each not in seen:
                seen.add(each)
                pending.append(each)
