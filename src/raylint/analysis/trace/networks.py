"""What is known of a torch module, and of the wrapper around it."""

from __future__ import annotations

from collections.abc import Iterator

from raylint.analysis.trace.provenance import inputs_of
from raylint.analysis.trace.values import Choice, Dict, Obj, Seq, Unknown, Value, options_of

WRAPPED = "<wrapped>"
"""The slot of a wrapper that holds the model inside it."""
PARTS = "<parts>"
"""The slot that holds the layers and tensors that an outside module was built from."""


def submodules(model: Value) -> Iterator[Value]:
    """The model, and every module that it is known to hold."""
    seen: set[Value] = set()
    pending = [model]
    while pending:
        current = pending.pop()
        if current in seen:
            continue
        seen.add(current)
        if type(current) is Choice:
            pending += options_of(current)
        elif type(current) is Seq or type(current) is Dict:
            pending += current.slots.values()
        elif type(current) is Obj and current.is_module:
            pending += current.slots.values()
            yield current


def models_behind(loss: Value) -> list[Obj]:
    """The modules through whose forward pass the gradient of this value flows."""
    found, seen, pending = [], {loss}, [loss]
    while pending:
        current = pending.pop()
        if current.made_by is not None and current.made_by.method in ("detach", "item", "numpy"):
            continue
        if type(current) is Unknown and current.how == "forward" and type(current.inputs[0]) is Obj:
            found.append(current.inputs[0])
        earlier = [each for each in inputs_of(current) if each not in seen]
        seen.update(earlier)
        pending += earlier
    return found
