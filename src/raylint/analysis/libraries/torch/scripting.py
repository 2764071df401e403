"""TorchScript's functions, which run as they are written and cannot be pickled."""

from __future__ import annotations

from copy import copy

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import DECORATORS, models
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import Function, Value


@DECORATORS.register("torch.jit.script")
def _decorator(definition: Value, args: Arguments) -> Value:
    if type(definition) is Function:
        definition.is_scripted = True
    return definition


@models("torch.jit.script")
def _script(m: Machine, call: Call) -> Value | None:
    if type(call.args.first) is not Function:
        return None
    scripted = copy(call.args.first)
    scripted.is_scripted, scripted.site = True, call.site
    return scripted
