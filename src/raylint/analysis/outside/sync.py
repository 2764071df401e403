"""Sync points: where the ranks meet, and which values that makes equal."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import SYNC_TESTS
from raylint.analysis.trace.logic import TRUE, Formula
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    REST,
    How,
    Seq,
    Slot,
    Unknown,
    Value,
    next_serial,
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


def equalise(m: Machine, call: Call, value: Value | None, in_whole_world: bool = True) -> None:
    """Makes the value the same on every rank, in place, whichever of its options it is."""
    term = _meet(m, call) if in_whole_world else next_serial()
    # A setting that turns a collective off is taken to say that there is only one worker.
    path = m.logic.for_some_settings(m.path) if in_whole_world else TRUE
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
    for items in (each for each in options_of(value) if type(each) is Seq):
        for key in list(items.slots) or [REST]:
            m.store_where(path, items, key, Unknown(How.SHARED, term=hash((term, key))))


def _refill(m: Machine, tensors: list[Unknown], term: int, path: Formula) -> None:
    if not tensors:
        return
    if (m.run, term) not in m.shared:
        either = tensors[0] if len(tensors) == 1 else m.blur(m.one_of(tensors))
        m.shared[m.run, term] = refilled(either, term, variance=0)
    for tensor in tensors:
        m.succeed(tensor, m.shared[m.run, term], path)
