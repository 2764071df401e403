"""Sync points: where the ranks meet, and which values that makes equal."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import SYNC_TESTS
from raylint.analysis.trace.logic import RECEIVED, TRUE, Formula
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    MISSING,
    REST,
    Holder,
    Seq,
    Unknown,
    Value,
    options_of,
    refilled,
)
from raylint.knowledge.known import KNOWN, SYNC_CALLS


def note_sync(m: Machine, call: Call) -> None:
    test = SYNC_TESTS.get(call.name.partition(".")[0])
    is_sync = test(call) if test is not None else None
    if is_sync or (is_sync is None and call.name in SYNC_CALLS):
        kind = "barrier" if call.name in KNOWN.barriers else call.name
        m.sync(kind, f"{call.name.rpartition('.')[2]}()", call.site)


def shared_result(m: Machine, call: Call) -> Value:
    given = call.args.first
    result = Unknown(How.SHARED, term=_meet(m, call), site=call.site, made_by=call)
    result.variance = RECEIVED if m.is_off_rank_zero else 0
    if type(given) is Unknown:
        result.kind, result.device = given.kind, given.device
        result.is_scalar = given.is_scalar if "reduce" in call.name else None
    return result


def _meet(m: Machine, call: Call) -> int:
    """A term for what a collective gives. Calls that answer one another get the same one.

    So a broadcast that is written in both arms of a rank test leaves one value, not two.
    """
    term = hash((m.load(m.group, Slot.MEETING).term, call.name))
    m.store(m.group, Slot.MEETING, Unknown(term=term))
    return term


def equalise(m: Machine, call: Call, value: Value | None) -> None:
    """For a collective of all ranks, after which the value is the same on each, in place."""
    # A setting that turns a collective off is taken to say that there is only one worker.
    _make_equal(m, value, _meet(m, call), m.logic.for_some_settings(m.path))


def exchange(m: Machine, value: Value | None) -> None:
    """For a send, a receive or a subgroup's collective. The value is no evidence any more."""
    term = hash((m.load(m.group, Slot.MEETING).term, "exchanged"))
    # Under one term, a change made to the value since the last exchange would come back.
    if (changes := m.shared.get((m.run, term))) is not None:
        m.overwrite(changes, Slot.SUCCESSOR, MISSING)
    _make_equal(m, value, term, TRUE)


def _make_equal(m: Machine, value: Value | None, term: int, path: Formula) -> None:
    tensors = [each for each in options_of(value) if type(each) is Unknown]
    # `tensor.data` and `tensor[0]` are views, so what they are taken from changes too.
    views = (v for v in tensors if v.how is How.SUBSCRIPT or v.is_from(How.ATTRIBUTE, "data"))
    wholes = [whole for view in views if type(whole := view.inputs[0]) is Unknown]
    sharing = (each for tensor in tensors for each in m.memory.get(tensor, ()))
    others = [options_of(m.narrow(each)) for each in dict.fromkeys((*wholes, *sharing))]
    _refill(m, tensors, term, path)
    for index, versions in enumerate(others):
        stale = [each for each in versions if type(each) is Unknown and each not in tensors]
        _refill(m, stale, hash((term, index)), path)
    variance = RECEIVED if m.is_off_rank_zero else 0
    for items in (each for each in options_of(value) if type(each) is Seq):
        for key in list(items.slots) or [REST]:
            item = Unknown(How.SHARED, term=hash((term, key)), variance=variance)
            m.store_where(path, items, key, item)


def _refill(m: Machine, tensors: list[Unknown], term: int, path: Formula) -> None:
    tensors = [each for each in tensors if each.term != term]
    if not tensors:
        return
    either = tensors[0] if len(tensors) == 1 else m.blur(m.one_of(tensors))
    successor = refilled(either, term, RECEIVED if m.is_off_rank_zero else 0)
    # Values with one term stand for one another, so a later change to one is a change to all.
    successor.changes = m.shared.setdefault((m.run, term), Holder())
    for tensor in tensors:
        m.succeed(tensor, successor, path)
