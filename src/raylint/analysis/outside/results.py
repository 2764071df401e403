"""The usual results of an outside call."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.logic import LOCAL, RANDOM, RANK_TRACE, RECEIVED
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Obj, Unknown, Value

_LONGEST_TYPE_NAME = 160


def new_object(m: Machine, call: Call, type_name: str = "", **slots: Value) -> Obj:
    """The instance that the call makes. It is the same on all ranks, though a rank may go in."""
    made = Obj(type_name=type_name or f"{call.name}()", birth=m.path, site=call.site, made_by=call)
    made.slots.update(slots)
    made.term = hash((made.type_name, *(value.term for value in _inputs(call))))
    for value in _inputs(call):
        made.variance |= m.variance(value) & (RANK_TRACE | RANDOM)
    return made


def pure_result(m: Machine, call: Call) -> Unknown:
    result = m.derive(How.CALL, _inputs(call))
    result.term = hash((result.term, call.callee.term, *call.args.keywords))
    return stamped(result, call)


def opaque_result(m: Machine, call: Call) -> Unknown:
    """The result of a call through which dependence on rank or data is not known to flow."""
    result = pure_result(m, call)
    result.variance = result.variance & (RANK_TRACE | RANDOM) | LOCAL
    result.variance |= RECEIVED if m.is_off_rank_zero else 0
    return result


def stamped(result: Unknown, call: Call) -> Unknown:
    result.site, result.made_by = call.site, call
    if 0 < len(call.name) < _LONGEST_TYPE_NAME:
        result.type_name = f"{call.name}()"
    return result


def _inputs(call: Call) -> list[Value]:
    if call.receiver is not None:
        return [call.receiver, *call.args.values]
    return call.args.values if call.name else [call.callee, *call.args.values]
