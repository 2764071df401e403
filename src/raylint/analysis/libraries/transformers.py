"""The trainers of Transformers and TRL."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.hooks import new_trainer, run_loop
from raylint.analysis.outside.registry import models
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import NONE, Obj, Slot, Unknown, Value
from raylint.knowledge.libraries.transformers import (
    LIBRARY,
    TRAINER_STATE,
    TRAINERS,
    TRAINING_ARGUMENTS,
)
from raylint.knowledge.library import members

models((name.removesuffix("()") for name in TRAINERS), members(TRAINERS, "__init__"))(new_trainer)


@models(LIBRARY.loops)
def _loop(m: Machine, call: Call) -> Value:
    given = {"args": Obj(type_name=TRAINING_ARGUMENTS), "state": Obj(type_name=TRAINER_STATE)}
    return run_loop(m, call, given)


@models(members(TRAINERS, "add_callback"))
def _add_callback(m: Machine, call: Call) -> Value:
    if type(call.receiver) is Obj and (given := call.args.first) is not None:
        is_class = type(given) is not Obj and type(given) is not Unknown
        callback = m.call(given, Arguments(), call.site) if is_class else given
        earlier = call.receiver.slots.get(Slot.CALLBACKS, NONE)
        m.store(call.receiver, Slot.CALLBACKS, m.sequence([earlier, callback], "list"))
    return NONE
