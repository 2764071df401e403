"""What a framework's `prepare` makes of models and loaders."""

from __future__ import annotations

from raylint.analysis.libraries.torch.loaders import prepared_loader
from raylint.analysis.libraries.torch.networks import move_to_worker, wrapper
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Obj, Value
from raylint.knowledge.libraries.torch import LOADER


def prepare_each(m: Machine, call: Call, wrapper_type: str) -> Value | None:
    def prepare(value: Value) -> Value:
        m.escape(value)
        if value.type_name == LOADER:
            return prepared_loader(m, call, value, shards=True, moves=True)
        if type(value) is Obj and value.is_module:
            move_to_worker(m, call, value)
            return wrapper(m, call, value, wrapper_type)
        return value

    if call.args.more_positional is not None:
        return None
    prepared = [m.each(value, call.site, prepare) for value in call.args.positional]
    return prepared[0] if len(prepared) == 1 else m.sequence(prepared, "tuple")
