"""Sync points: where the ranks meet, and which values that makes equal."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import SYNC_TESTS
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import REST, How, Seq, Unknown, Value, next_serial, options_of
from raylint.knowledge.known import KNOWN, SYNC_CALLS


def note_sync(m: Machine, call: Call) -> None:
    test = SYNC_TESTS.get(call.name.partition(".")[0])
    is_sync = test(call) if test is not None else None
    if is_sync or (is_sync is None and call.name in SYNC_CALLS):
        kind = "barrier" if call.name in KNOWN.barriers else call.name
        m.sync(kind, f"{call.name.rpartition('.')[2]}()", call.site)


def shared_result(m: Machine, call: Call) -> Value:
    given = call.args.first
    result = Unknown(How.SHARED, site=call.site, made_by=call)
    if type(given) is Unknown:
        result.kind, result.device = given.kind, given.device
        result.is_scalar = given.is_scalar if "reduce" in call.name else None
    return result


def equalise(m: Machine, value: Value | None) -> None:
    """Makes the value the same on every rank, in place, whichever of its options it is."""
    term = next_serial()
    for option in options_of(value):
        if type(option) is Unknown:
            option.term, option.variance, option.condition, option.default = term, 0, None, None
            # `tensor.data` and `tensor[0]` are views, so what they are taken from changes too.
            if option.how is How.SUBSCRIPT:
                option.inputs[0].variance = 0
        elif type(option) is Seq:
            for key in {*option.slots, *([] if option.slots else [REST])}:
                m.overwrite(option, key, Unknown(How.SHARED, term=hash((term, key))))
