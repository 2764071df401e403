"""The sync points that the ranks make in turns, so that their number cannot be compared."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from raylint.analysis.queries.cases import alternatives
from raylint.analysis.queries.ranks import takes_turns
from raylint.analysis.trace.logic import AGAINST_RANK, DATA, LANES, RANK_TRACE, Formula
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Loop, Sync
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import Obj, Unknown, Value, default_of, fixed, made_by

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}


class _Count(NamedTuple):
    """Something that makes the number of a sync point's passes depend on the rank."""

    source: Loop | Formula
    """The loop whose length does, or the condition that picks some of its passes."""
    growth: int | None = None
    """How many more the last rank makes than rank 0, if the sign of that is known."""


def made_in_turns(run: Run, syncs: Sequence[Sync]) -> set[Sync]:
    """A rank may also wait for those before it in one loop, and for the rest in another."""
    found = {sync for sync in syncs if takes_turns(run, sync)}
    counts = {sync: own for sync in syncs if (own := set(_counts(run, sync)))}
    for one, other in combinations(counts, 2):
        apart = product(counts[one] - counts[other], counts[other] - counts[one])
        may_even_out = one.kind == other.kind and any(_are_opposed(*each) for each in apart)
        if may_even_out and run.logic.possible(one.path, other.path):
            found |= {one, other}
    return found


def _are_opposed(one: _Count, other: _Count) -> bool:
    return one.growth is None or other.growth is None or one.growth * other.growth < 0


def _counts(run: Run, sync: Sync) -> Iterator[_Count]:
    is_explained = False
    for loop in sync.context.loops:
        if growth := _growth(run, loop):
            is_explained = True
            yield _Count(loop, growth)
        elif any(run.logic.variance(jump.path) & AGAINST_RANK for jump in loop.exits):
            is_explained = True
            yield _Count(loop)
    if not is_explained and run.logic.variance(sync.path) & AGAINST_RANK:
        yield _Count(sync.path)


def _growth(run: Run, loop: Loop) -> int | None:
    numbers = loop.iterable
    while type(numbers) is Obj and Slot.VIEW in numbers.slots:
        numbers = numbers.slots[Slot.VIEW]
    call = made_by(numbers, "builtins.range")
    if call is None or type(numbers) is not Obj or Slot.UNEVEN not in numbers.slots:
        return None
    growth = 0
    for sign, bound in zip((1, -1), reversed(call.args.positional), strict=False):
        first, last = (_estimate(run, bound, lane) for lane in (0, LANES - 1))
        if first is None or last is None:
            return None
        growth += sign * (last - first)
    return growth


def _estimate(run: Run, bound: Value, lane: int) -> int | None:
    """What all ranks share counts as 1, which keeps the sign of the difference between them."""
    cases = alternatives(run, bound, run.logic.lanes[lane])
    if not cases or bound.variance & DATA:
        return None
    number = cases[0]
    if type(known := fixed(default_of(number))) is int:
        return known
    if not number.variance & RANK_TRACE:
        return 1
    if type(number) is not Unknown or not number.is_from(How.OPERATOR, *_ARITHMETIC):
        return None
    operands = [_estimate(run, each, lane) for each in number.inputs]
    if len(operands) != 2 or None in operands:
        return None
    return int(_ARITHMETIC[number.name](*operands))
