"""DeepSpeed's engine."""

from __future__ import annotations

from raylint.analysis.libraries.torch.networks import move_to_worker, wrapper
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import SYNC_TESTS, models
from raylint.analysis.trace.managers import is_held_back
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Unknown, Value
from raylint.knowledge.libraries.deepspeed import ENGINE


@models("deepspeed.initialize")
def _initialize(m: Machine, call: Call) -> Value:
    for value in call.args.values:
        m.escape(value)
    model = call.args.get("model", 1) or Unknown()
    move_to_worker(m, call, model)
    engine = wrapper(m, call, model, ENGINE)
    return m.sequence((engine, Unknown(), Unknown(), Unknown()), "tuple")


@SYNC_TESTS.register("deepspeed")
def _waits_for_others(call: Call) -> bool | None:
    return False if call.method == "backward" and is_held_back(call.context) else None
