"""Values that hold unless they are overridden at run time, and where each is stated."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from raylint.analysis.trace.logic import TRUE, Formula, Logic
from raylint.analysis.trace.paths import leading_text
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Choice, Const, Text, Unknown, Value, default_of
from raylint.findings import Span
from raylint.source.parsing import Site

_STATED = (How.SETTING, How.ARGUMENT)
_COMPUTED = (How.OPERATOR, How.FUNCTION)
_KEPT = (*_STATED, *_COMPUTED, How.INTERPOLATION)


def setting(default: Value | None) -> Unknown:
    """An option, a variable or a field that nothing is known to override."""
    if type(default) is Unknown and is_stated(default):
        return default
    constant = default_of(default)
    how = How.SETTING if type(default) is Const else None
    return Unknown(how, default=constant, site=constant.site if constant else None)


def stated_at(value: Any, span: Span, how: How = How.SETTING) -> Unknown:
    """What a config file or a manifest gives."""
    return Unknown(how, default=Const(value, origin=span), term=hash((span, repr(value))))


def is_stated(value: Value) -> bool:
    """Whether it is fixed or has a default that no unknown source is known to be laid over.

    The fallback of a `get` on an unknown dict is a default too, but a weaker one.
    """
    return all(
        type(each) is Const
        or (type(each) is Unknown and each.default is not None and each.how in _KEPT)
        for each in history(value, stop_at=_STATED)
    )


def settled(flag: Value) -> Const | None:
    """An on/off flag exists to be switched, so it counts only if fixed, or set by a manifest."""
    is_given = type(flag) is Unknown and flag.how is How.ARGUMENT
    return default_of(flag) if type(flag) is Const or is_given else None


def doubted(value: Value) -> Value:
    """What is left of a value once something unknown may have been put in its place."""
    if type(value) is not Unknown or not is_stated(value):
        return value
    is_from_a_file = any(isinstance(place, Span) for place in origins(value))
    return replace(value, how=None, default=None if is_from_a_file else value.default)


def origins(value: Value | None) -> Iterator[Span | Site]:
    """The places that state the defaults which went into the value."""
    return (place for place, _ in stated_places(value))


def stated_places(value: Value | None) -> Iterator[tuple[Span | Site, bool]]:
    """Those places, each with whether it is a command that runs the job."""
    for each in history(value, stop_at=_STATED) if value is not None else ():
        if type(each) is not Unknown or each.default is None or each.how in _COMPUTED:
            continue
        if place := each.default.origin or each.default.site or each.site:
            yield place, each.how is How.ARGUMENT


def rests_on_a_default(*values: Value | None) -> bool:
    """What a manifest gives to the script is no default: the job is run with it."""
    return any(not is_given for value in values for _, is_given in stated_places(value))


def is_commanded(value: Value | None) -> bool:
    """Whether a manifest's command decides it, with no default's help."""
    return any(stated_places(value)) and not rests_on_a_default(value)


def default_option(logic: Logic, value: Value, path: Formula) -> Value:
    """The option that is taken when nothing is overridden, if that is known."""
    for gate, option in value.options if type(value) is Choice else ():
        if logic.by_default(logic.given(gate, path)) == TRUE:
            return option
    return value


def with_defaults(logic: Logic, value: Value, path: Formula) -> Value:
    """A string or path with its stated defaults filled in."""
    value = default_option(logic, value, path)
    if type(value) is Unknown and value.default is not None and is_stated(value):
        return value.default
    if type(value) is not Text:
        return value
    parts: list[Value] = []
    for piece in (with_defaults(logic, part, path) for part in value.parts):
        for part in piece.parts if type(piece) is Text else [piece]:
            # It is not known whether they were added or joined, which drops what went before.
            if parts and part not in value.parts and re.match("/.", leading_text(part)):
                return value
            parts.append(part)
    return replace(value, parts=tuple(parts))
