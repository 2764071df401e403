"""torch's collectives and its process group."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.ranks import is_whole_world, worker_job
from raylint.analysis.outside.registry import SYNC_TESTS, models
from raylint.analysis.outside.results import opaque_result
from raylint.analysis.outside.sync import equalise, exchange
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import NO, YES, Value, fixed
from raylint.knowledge.libraries.torch import (
    DDP_CLASS,
    DISTRIBUTED_CHECKPOINTS,
    IS_INITIALIZED,
    POINT_TO_POINT,
    TORCH_COLLECTIVES,
    ZERO,
)


@SYNC_TESTS.register("torch")
def _involves_every_rank(call: Call) -> bool | None:
    if call.name in TORCH_COLLECTIVES:
        return is_whole_world(call.args.get("group", TORCH_COLLECTIVES[call.name].group_position))
    if call.name == DDP_CLASS:
        return is_whole_world(call.args.get("process_group"))
    if call.name in DISTRIBUTED_CHECKPOINTS:
        is_alone = fixed(call.args.get("no_dist") or NO) is not False
        return not is_alone and is_whole_world(call.args.get("process_group"))
    zero = call.receiver.made_by if call.name.startswith(ZERO) and call.receiver else None
    return False if zero and not is_whole_world(zero.args.get("process_group", 2)) else None


@models(TORCH_COLLECTIVES)
def _collective(m: Machine, call: Call) -> Value:
    if parameter := TORCH_COLLECTIVES[call.name].equalises:
        if _involves_every_rank(call):
            equalise(m, call, call.args.get(parameter, 0))
        else:
            exchange(m, call.args.get(parameter, 0))
    return opaque_result(m, call)


@models(POINT_TO_POINT)
def _point_to_point(m: Machine, call: Call) -> Value:
    is_batched = call.name.endswith("P2POp")
    exchange(m, call.args.get("tensor", 1) if is_batched else call.args.first)
    return opaque_result(m, call)


@models(IS_INITIALIZED, "torch.distributed.is_available")
def _is_distributed(m: Machine, call: Call) -> Value | None:
    return YES if worker_job(m) is not None else None
