"""What a value was made from."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    Choice,
    Dict,
    Obj,
    Partial,
    Seq,
    Text,
    Unknown,
    Value,
    options_of,
)
from raylint.knowledge.tensors import SHAPE_ATTRIBUTES, SHAPE_METHODS

_DESCRIPTIONS = SHAPE_METHODS | SHAPE_ATTRIBUTES


def reachable(
    starts: Iterable[Value], following: Callable[[Value], Iterable[Value]]
) -> Iterator[Value]:
    """The values, and all that `following` leads to from them, each once."""
    pending = list(starts)
    seen = set(pending)
    while pending:
        current = pending.pop()
        yield current
        for each in following(current):
            if each not in seen:
                seen.add(each)
                pending.append(each)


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


def history(value: Value, stop_at: Collection[How] = ()) -> Iterator[Value]:
    """The value and all that went into it, not looking behind the operations in `stop_at`."""

    def earlier(current: Value) -> Sequence[Value]:
        return () if type(current) is Unknown and current.how in stop_at else inputs_of(current)

    return reachable([value], earlier)


def ingredients(values: Iterable[Value], models: Collection[Value] = ()) -> Iterator[Value]:
    """As `history`, but also through objects; not into modules or behind outputs and sizes.

    What a call of one of `models` gives is an output too, whatever their class.
    """

    def unless_output(value: Value) -> Sequence[Value]:
        is_output = value.made_by is not None and value.made_by.callee in models
        return () if is_output else _ingredients_of(value)

    return reachable(values, unless_output if models else _ingredients_of)


def _ingredients_of(value: Value) -> Sequence[Value]:
    if type(value) is Obj and not value.is_module:
        given = value.made_by.args.values if value.made_by is not None else ()
        return [*value.slots.values(), *given]
    is_summary = type(value) is Unknown and (
        value.how in (How.FORWARD, How.LENGTH) or value.is_from(How.PROPERTY, *_DESCRIPTIONS)
    )
    return () if is_summary else inputs_of(value)


def held_by(value: Value) -> Sequence[Value]:
    """What code that is given the value can take out of it."""
    if type(value) is Partial:
        return [value.callee, *value.positional, *value.keywords.values()]
    if isinstance(value, Dict | Seq | Obj):
        return list(value.slots.values())
    return options_of(value) if type(value) is Choice else ()


def merged_into(value: Value) -> Sequence[Value]:
    """The options that were blurred to make the value, if it was made so."""
    return options_of(value.inputs[0]) if type(value) is Unknown and value.how is How.MERGED else ()
