"""pydantic's models."""

from __future__ import annotations

from raylint.analysis.libraries.python.objects import nested_dict
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Obj, Value
from raylint.knowledge.library import under


@models(under("pydantic.BaseModel()", "dict model_dump"))
def _dump(m: Machine, call: Call) -> Value | None:
    is_plain = type(call.receiver) is Obj and not call.args.values
    return nested_dict(m, call.receiver, deep=True) if is_plain and call.receiver else None
