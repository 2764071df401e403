"""Whether a call can be left out, or made again, without changing anything."""

from __future__ import annotations

from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Unknown
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.ray import GET_DEVICE
from raylint.knowledge.libraries.torch import IS_INITIALIZED
from raylint.knowledge.library import under, words

_READING = (
    under("os", "getenv environ.get environ.__getitem__ environ.__contains__ fspath getcwd")
    | under("builtins", "int float str bool len min max abs round dict list tuple isinstance")
    | words("dict.get datetime.timedelta ray.train.get_context")
    | under("torch", "device cuda.is_available cuda.device_count cuda.current_device")
    | {GET_DEVICE, IS_INITIALIZED, *KNOWN.rank_calls, *KNOWN.world_size_calls}
)


def only_reads(call: Call) -> bool:
    """False wherever that is not known."""
    if call.name in _READING or call.name.startswith(("os.path.", "math.", "str.")):
        return not any(each.type_name == "generator" for each in call.args.values)
    return call.method in ("get", "item") and type(call.receiver) is Unknown
