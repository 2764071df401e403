"""The rank and the world size, wherever a library's record says that they come from."""

from __future__ import annotations

from itertools import filterfalse

from raylint.analysis.machine.conditions import compare
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import ATTRIBUTES, models
from raylint.analysis.trace.logic import LANES, RANK_TRACE, WITHIN_NODE, WORLD_SIZE
from raylint.analysis.trace.runs import Job, Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Const, Kind, Unknown, Value, is_none
from raylint.knowledge.known import KNOWN


def worker_job(m: Machine) -> Job | None:
    return m.run.job if m.run.side is Side.WORKER else None


def rank(m: Machine, is_local: bool = False) -> Value:
    """Local and node ranks are taken to equal it, as they do on one node or one worker a node."""
    job = worker_job(m)
    if job is None:
        return Unknown(kind=Kind.NUMBER)
    last = job.sampled_world_size - 1
    numbers = [*(min(lane, last) for lane in range(LANES - 1)), last]
    variance = RANK_TRACE | WITHIN_NODE if is_local else RANK_TRACE
    options = (Const(number, variance=variance) for number in numbers)
    return m.narrow(m.choose(zip(m.logic.lanes, options, strict=True)))


def world_size(m: Machine) -> Value:
    job = worker_job(m)
    if job is None:
        return Unknown(kind=Kind.NUMBER)
    size = Const(job.sampled_world_size, variance=WORLD_SIZE)
    if job.worker_count is not None:
        return size
    return Unknown(kind=Kind.NUMBER, default=size, term=job.workers.term, variance=WORLD_SIZE)


def is_local_rank(source: str) -> bool:
    """For the name of a call, an attribute or a variable that gives a rank."""
    return "local" in source.rpartition(".")[2].lower()


@ATTRIBUTES.register(filterfalse(is_local_rank, KNOWN.rank_attributes))
def _rank_attribute(m: Machine, owner: Value) -> Value:
    return rank(m)


@ATTRIBUTES.register(filter(is_local_rank, KNOWN.rank_attributes))
def _local_rank_attribute(m: Machine, owner: Value) -> Value:
    return rank(m, is_local=True)


@ATTRIBUTES.register(KNOWN.world_size_attributes)
def _world_size_attribute(m: Machine, owner: Value) -> Value:
    return world_size(m)


@models(KNOWN.is_first_calls)
def _asks_if_first(m: Machine, call: Call) -> Value | None:
    return _is_rank(m, 0)


@ATTRIBUTES.register(KNOWN.is_first_attributes)
def _is_first_rank(m: Machine, owner: Value) -> Value | None:
    return _is_rank(m, 0)


@ATTRIBUTES.register(KNOWN.is_last_attributes)
def _is_last_rank(m: Machine, owner: Value) -> Value | None:
    job = worker_job(m)
    return _is_rank(m, job.sampled_world_size - 1) if job is not None else None


def _is_rank(m: Machine, number: int) -> Value | None:
    if worker_job(m) is None:
        return None
    return m.boolean(compare(m, "==", rank(m), Const(number)))


def _is_about_whole_world(m: Machine, call: Call) -> bool:
    job = worker_job(m)
    # Under V2, ray.air.session gives every worker the same answer.
    is_dropped = job is not None and job.target.v2 and call.name.startswith("ray.air.")
    return not is_dropped and is_whole_world(call.args.first)


def is_whole_world(group: Value | None) -> bool:
    return group is None or is_none(group) or group.type_name == "torch.distributed.group.WORLD"


@models(KNOWN.rank_calls)
def _rank(m: Machine, call: Call) -> Value:
    return (
        rank(m, is_local_rank(call.name))
        if _is_about_whole_world(m, call)
        else Unknown(kind=Kind.NUMBER, variance=RANK_TRACE)
    )


@models(KNOWN.world_size_calls)
def _world_size(m: Machine, call: Call) -> Value | None:
    return world_size(m) if _is_about_whole_world(m, call) else None
