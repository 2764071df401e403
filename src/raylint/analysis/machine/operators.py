"""Arithmetic, and the joining of strings and paths."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from raylint.analysis.machine.containers import concatenate, merge_into
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.logic import RANK_TRACE, WITHIN_NODE, WORLD_SIZE
from raylint.analysis.trace.paths import leading_text
from raylint.analysis.trace.provenance import inputs_of
from raylint.analysis.trace.steps import Operation
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    Choice,
    Const,
    Device,
    Dict,
    Kind,
    Place,
    Seq,
    Text,
    Unknown,
    Value,
    default_of,
    exact_items,
    fixed,
    kind_of,
    options_of,
)
from raylint.source.parsing import Site

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "@": operator.matmul,
}
_LARGEST_NUMBER = 2**128
_LONGEST_TEXT = 10_000
_MOST_PARTS = 40
_MOST_COMBINATIONS = 256
_LARGEST_EXPONENT = 128
_PERCENT_FIELD = re.compile(r"%[-+ #0-9.]*[a-z]")


def fold(m: Machine, name: str, function: Callable[..., Any], inputs: Sequence[Value]) -> Value:
    """Applies a pure Python function to constants, or to default values; else gives unknown."""
    if math.prod(len(options_of(value)) for value in inputs) > _MOST_COMBINATIONS:
        return computed_from(m, name, inputs)
    for index, value in enumerate(inputs):
        if type(value) is Choice:
            before, after = inputs[:index], inputs[index + 1 :]
            return _over(m, value, lambda v: fold(m, name, function, [*before, v, *after]))  # noqa: B023
    defaults = [default for value in inputs if (default := default_of(value)) is not None]
    constant = _apply(function, defaults) if len(defaults) == len(inputs) else None
    if constant is not None and all(type(value) is Const for value in inputs):
        return constant
    result = computed_from(m, name, inputs)
    result.default = constant
    return result


def _apply(function: Callable[..., Any], inputs: Sequence[Const]) -> Const | None:
    values = [each.value for each in inputs]
    if not _is_cheap(function, values):
        return None
    try:
        result = function(*values)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return None
    if isinstance(result, str | bytes):
        is_modest = len(result) <= _LONGEST_TEXT
    else:
        is_modest = isinstance(result, float) or (
            isinstance(result, int) and abs(result) < _LARGEST_NUMBER
        )
    # A conversion leaves a local rank what it is. Arithmetic may make a world rank of it.
    variance = inputs[0].variance & WITHIN_NODE if len(inputs) == 1 else 0
    for each in inputs:
        variance |= each.variance & (RANK_TRACE | WORLD_SIZE)
    return Const(result, variance=variance) if is_modest else None


def _is_cheap(function: Callable[..., Any], values: Sequence[object]) -> bool:
    """False where it could take for ever: `9 ** 9 ** 9`, `round(1, -10**9)`, `"x" * 10**10`."""
    if function in (operator.pow, operator.lshift, round):
        return all(abs(each) <= _LARGEST_EXPONENT for each in values[1:] if isinstance(each, int))
    has_text = any(isinstance(each, str | bytes) for each in values)
    return not (has_text and function in (operator.mul, operator.mod))


def _over(m: Machine, choice: Choice, work: Callable[[Value], Value]) -> Value:
    """A pure operation on each option. Unknown results are merged, or their number would double."""
    result = m.each(choice, m.site(m.frame.scope.file.module), work)
    options = options_of(result)
    is_vague = all(type(each) is Unknown and each.default is None for each in options)
    return m.blur(result) if len(options) > 1 and is_vague else result


def computed_from(m: Machine, name: str, inputs: Sequence[Value]) -> Unknown:
    """The result of an element-wise operator or function, which is a tensor if any input is."""
    kinds = {kind_of(option) for value in inputs for option in options_of(value)}
    kind = next((each for each in (Kind.TENSOR, Kind.ARRAY) if each in kinds), Kind.ANY)
    how = How.FUNCTION if name[0].isalpha() else How.OPERATOR
    result = m.derive(how, inputs, kinds.pop() if len(kinds) == 1 else kind, name)
    if result.kind is not Kind.NUMBER:
        result.device = device_among(inputs)
        shapes = {
            each.is_scalar if type(each) is Unknown else None
            for each in inputs
            if kind_of(each) is not Kind.NUMBER
        }
        result.is_scalar = False if False in shapes else True if shapes == {True} else None
    return result


def device_among(inputs: Iterable[Value]) -> Device | None:
    """Where the result of an operation on these values lies: on a GPU if any of them does."""
    parts = (part for v in inputs for part in (inputs_of(v) if type(v) is Seq else (v,)))
    arrays = [
        option
        for part in parts
        for option in options_of(part)
        if type(option) is Unknown and option.kind in (Kind.TENSOR, Kind.ANY)
    ]
    devices = [each.device for each in arrays if each.device is not None]
    on_gpu = next((device for device in devices if device.place is not Place.CPU), None)
    return on_gpu or (devices[0] if devices and len(devices) == len(arrays) else None)


def binary(m: Machine, symbol: str, left: Value, right: Value, site: Site) -> Value:
    has_tensor = Kind.TENSOR in map(kind_of, (*options_of(left), *options_of(right)))
    if has_tensor and not _is_text(left) and left.type_name != "path":
        m.record(Operation(site, m.path, m.context, (left, right)))
        return computed_from(m, symbol, (left, right))
    return _binary(m, symbol, left, right, site)


def _binary(m: Machine, symbol: str, left: Value, right: Value, site: Site) -> Value:
    if type(left) is Choice:
        return _over(m, left, lambda option: _binary(m, symbol, option, right, site))
    if symbol == "/" and (left.type_name == "path" or _is_text(right)):
        return joined_path(m, (left, right), is_path=True)
    if symbol == "+" and (_is_text(left) or _is_text(right)):
        return joined(m, (left, right))
    if symbol == "%" and type(fixed(left)) is str:
        return filled(m, _PERCENT_FIELD.split(fixed(left)), exact_items(right) or [right])
    if symbol == "+" and type(left) is Seq:
        return concatenate(m, left, right, site)
    if symbol == "*" and type(left) is Seq:
        return m.many(m.element(left, site), left.type_name, site)
    if symbol == "|" and (type(left) is Dict or type(right) is Dict):
        union = m.dictionary({}, site)
        merge_into(m, union, left)
        merge_into(m, union, right)
        return union
    return fold(m, symbol, _ARITHMETIC[symbol], (left, right))


def _is_text(value: Value) -> bool:
    return kind_of(value) is Kind.TEXT


def joined(m: Machine, pieces: Iterable[Value], is_path: bool = False) -> Value:
    """The pieces as strings, one after another. A plain string that is known becomes a Const."""
    parts: list[Value] = []
    for piece in pieces:
        for part in piece.parts if type(piece) is Text else (piece,):
            if type(part) is not Const:
                parts.append(part)
                continue
            text, variance = str(part.value), part.variance
            if parts and type(last := parts[-1]) is Const and len(last.value) < _LONGEST_TEXT:
                text, variance = parts.pop().value + text, variance | last.variance  # type: ignore[attr-defined]
            parts.append(Const(text, variance=variance, site=part.site))
    if not is_path and all(type(part) is Const for part in parts) and len(parts) <= 1:
        return parts[0] if parts else Const("")
    if len(parts) > _MOST_PARTS:
        return m.derive(How.OPERATOR, parts, Kind.TEXT, "+")
    whole = m.derive(How.OPERATOR, parts, name="+")
    type_name = "path" if is_path else "str"
    return Text(
        tuple(parts), is_path, term=whole.term, variance=whole.variance, type_name=type_name
    )


def joined_path(m: Machine, pieces: Sequence[Value], is_path: bool) -> Value:
    """As `os.path.join`, in which an absolute piece discards those before it."""
    parts: list[Value] = []
    for piece in pieces:
        if leading_text(piece).startswith("/"):
            parts = []
        parts += [Const("/"), piece] if parts else [piece]
    return joined(m, parts, is_path)


def filled(m: Machine, around: Sequence[str], fields: Sequence[Value]) -> Value:
    """A template, given as the text around its fields, with the fields filled in."""
    if len(around) != len(fields) + 1:
        return m.derive(How.FORMAT, fields, Kind.TEXT)
    parts: list[Value] = [Const(around[0])]
    for value, text in zip(fields, around[1:], strict=True):
        # A format may pad or round, so only a string is known to come through as it is.
        parts += [
            value if _is_text(value) or value.made_by else m.derive(How.FORMAT, [value], Kind.TEXT),
            Const(text),
        ]
    return joined(m, [part for part in parts if fixed(part) != ""])
