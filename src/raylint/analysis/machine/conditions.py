"""The truth of a value, and of a comparison, as a formula."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.logic import (
    AGAINST_RANK,
    DATA,
    FALSE,
    IN_TURN,
    PER_PASS,
    RANK_TRACE,
    TRUE,
    WORLD_SIZE,
    Formula,
    Variance,
)
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    MISSING,
    REST,
    Api,
    Choice,
    Const,
    Dict,
    Kind,
    Obj,
    Seq,
    Text,
    Unknown,
    Value,
    default_of,
    fixed,
    is_none,
    is_other_settings,
)

_TESTS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "<": operator.lt,
    "is": lambda left, right: type(left) is type(right) and left == right,
    "in": lambda item, container: item in container,
}
_NEGATIONS = {"!=": "==", ">=": "<", "<=": ">", "is not": "is", "not in": "in"}
_VERY_MANY_WORKERS = 1_000_000


def truth(m: Machine, value: Value) -> Formula:
    logic = m.logic
    if type(value) is Const:
        return TRUE if value.value else FALSE
    if type(value) is Choice:
        cases = (logic.both(gate, truth(m, each)) for gate, each in value.options)
        return logic.roughly_any_of(cases)
    if type(value) is Unknown:
        if value.condition is not None:
            return value.condition
        default = None if value.default is None else bool(value.default.value)
        turns = _turns(value.variance) if value.is_from(How.OPERATOR, "%") else 0
        return logic.fact(("true", value.term), value.variance | turns, default)
    if type(value) is Seq or type(value) is Dict:
        return logic.roughly_any_of(
            _holds_something(m, key, item) for key, item in value.slots.items()
        )
    if type(value) is Text and not value.is_path and not any(map(fixed, value.parts)):
        return logic.fact(("true", value.term), m.variance(value))
    if value.type_name == "typing.TYPE_CHECKING":
        return FALSE
    if type(value) is Api or (type(value) is Obj and _may_be_empty(value)):
        return logic.fact(("true", value.term))
    return FALSE if value is MISSING else TRUE


def _turns(variance: Variance) -> Variance:
    """Whether a test sets a loop's count against the rank."""
    return IN_TURN if variance & PER_PASS and variance & RANK_TRACE and not variance & DATA else 0


def _holds_something(m: Machine, key: object, item: Value) -> Formula:
    there = m.logic.negate(m.absence(item))
    return m.logic.both(there, m.logic.fact(("any", item.term))) if key is REST else there


def _may_be_empty(instance: Obj) -> bool:
    if instance.cls is None:
        return instance.type_name.startswith(("collections.", "builtins."))
    return any("__len__" in cls.slots or "__bool__" in cls.slots for cls in instance.cls.lineage)


def compare(m: Machine, symbol: str, left: Value, right: Value) -> Formula:
    """Every comparison is reduced to `==`, `<`, `is` or `in`, so that opposites share a fact."""
    logic = m.logic
    if symbol in _NEGATIONS:
        return logic.negate(compare(m, _NEGATIONS[symbol], left, right))
    if symbol == ">":
        return compare(m, "<", right, left)
    left, right = _as_one(m, left), _as_one(m, right)
    if type(left) is Choice:
        cases = (logic.both(gate, compare(m, symbol, each, right)) for gate, each in left.options)
        return logic.roughly_any_of(cases)
    if type(right) is Choice:
        cases = (logic.both(gate, compare(m, symbol, left, each)) for gate, each in right.options)
        return logic.roughly_any_of(cases)
    if type(left) is Const and type(right) is Const:
        return TRUE if _fold(symbol, left, right) else FALSE
    if symbol == "in":
        known = _membership(m, left, right)
    else:
        known = _about_world_size(m, symbol, left, right)
        if known is None and symbol != "<":
            known = _equality(m, left, right)
    if known is not None:
        return known
    terms = (left.term, right.term)
    key = ("==", *sorted(terms)) if symbol in ("==", "is") else (symbol, *terms)
    variance = m.variance(left) | m.variance(right)
    if _turns(variance):
        variance |= {"==": IN_TURN, "<": AGAINST_RANK}.get(symbol, 0)
    if symbol == "is" or any(is_none(each) or _is_key(each) for each in (left, right)):
        # Every rank's batch has the same structure, whatever its numbers.
        variance &= ~DATA
    return logic.fact(key, variance, _fold(symbol, default_of(left), default_of(right)))


def _as_one(m: Machine, value: Value) -> Value:
    """Merges a choice's unknown options, each of which would bring in a fact of its own."""
    options = value.options if type(value) is Choice else ()
    vague = [(g, each) for g, each in options if type(each) is Unknown and each.default is None]
    if len(vague) <= 2:
        return value
    is_vague = m.logic.any_of(gate for gate, _ in vague)
    merged = m.blur(m.choose((m.logic.given(gate, is_vague), each) for gate, each in vague))
    return m.choose([(is_vague, merged), *(pair for pair in options if pair not in vague)])


def _is_key(value: Value) -> bool:
    return type(fixed(value)) is str


def _fold(symbol: str, left: Const | None, right: Const | None) -> bool | None:
    if left is None or right is None:
        return None
    try:
        return bool(_TESTS[symbol](left.value, right.value))
    except TypeError:
        return None


def _equality(m: Machine, left: Value, right: Value) -> Formula | None:
    if left is right and type(left) is not Unknown:
        return TRUE
    if type(left) is Api and type(right) is Api and left.term == right.term:
        return TRUE
    if type(left) is Obj and type(right) is Obj and left.cls is right.cls and _is_member(left):
        return FALSE
    constant, other = (left, right) if type(left) is Const else (right, left)
    if type(constant) is not Const:
        return None
    if constant.value is None:
        may_be_none = type(other) is Api or (type(other) is Unknown and other.kind is Kind.ANY)
        return None if may_be_none else FALSE
    if type(constant.value) is int and constant.value == 0 and type(other) is Unknown:
        is_number = other.kind is Kind.NUMBER or other.is_from(How.OPERATOR, "%")
        is_number &= not _turns(constant.variance | other.variance & PER_PASS)
        return m.logic.negate(truth(m, other)) if is_number else None
    return None


def _is_member(instance: Obj) -> bool:
    return instance.type_name.startswith("enum.")


def _membership(m: Machine, item: Value, container: Value) -> Formula | None:
    logic = m.logic
    if type(container) is not Dict and type(container) is not Seq:
        return None
    found = FALSE
    for key, entry in container.slots.items():
        if key is REST:
            default = False if is_other_settings(entry) else None
            matches = logic.fact(("in", item.term, entry.term), m.variance(item), default)
        else:
            matches = compare(m, "==", item, Const(key) if type(container) is Dict else entry)
        found = logic.roughly_any_of((found, logic.without(matches, m.absence(entry))))
    return found


def _about_world_size(m: Machine, symbol: str, left: Value, right: Value) -> Formula | None:
    job = m.run.job
    if job is None or job.is_tuning:
        return None
    constant, other = (left, right) if type(left) is Const else (right, left)
    if type(constant) is not Const or type(constant.value) is not int or type(other) is not Unknown:
        return None

    def holds(size: Const | None) -> bool | None:
        return _fold(symbol, constant, size) if constant is left else _fold(symbol, size, constant)

    if constant.variance & RANK_TRACE and other.variance & WORLD_SIZE and other.default:
        # The lanes' ranks were sampled from a world of this size.
        return TRUE if holds(other.default) else FALSE
    if other.term != job.workers.term:
        return None
    sizes = (2, max(constant.value, 2), _VERY_MANY_WORKERS)
    answers = {holds(Const(size)) for size in sizes}
    if len(answers) > 1:
        return None
    with_several, with_one = (TRUE if each else FALSE for each in (answers.pop(), holds(Const(1))))
    return m.logic.choose(job.several, with_several, with_one)
