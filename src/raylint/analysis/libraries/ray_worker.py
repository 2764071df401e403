"""What a worker asks of Ray: its rank, the world size, its device, and `report`."""

from __future__ import annotations

from dataclasses import replace

from raylint.analysis.libraries.checkpoints import note_report
from raylint.analysis.libraries.registry import ATTRIBUTES, models, new_object
from raylint.analysis.logic import LANES, RANK_TRACE, WORLD_SIZE
from raylint.analysis.machine.conditions import compare
from raylint.analysis.machine.containers import copy_of
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace import REPORT, Call, Job, Side
from raylint.analysis.values import (
    NONE,
    YES,
    Const,
    Device,
    Kind,
    Place,
    Unknown,
    Value,
    default_of,
    fixed,
    is_none,
)
from raylint.knowledge import ranks
from raylint.knowledge.sync import REPORT_CALL, V1_REPORT_CALLS

GET_DEVICE = "ray.train.torch.get_device"


def _worker_job(m: Machine) -> Job | None:
    return m.run.job if m.run.side is Side.WORKER else None


def sampled_world_size(job: Job) -> int:
    """The world from which the lanes' ranks are taken: the job's own, as far as that is known."""
    count = fixed(default_of(job.workers))
    is_usable = type(count) is int and (count > 1 or job.worker_count is not None)
    return max(int(count), 1) if is_usable else LANES


def rank(m: Machine) -> Value:
    """Local and node ranks are taken to equal it, as they do on one node or one worker a node."""
    job = _worker_job(m)
    if job is None:
        return Unknown(kind=Kind.NUMBER)
    last = sampled_world_size(job) - 1
    numbers = [*(min(lane, last) for lane in range(LANES - 1)), last]
    options = (Const(number, variance=RANK_TRACE) for number in numbers)
    return m.narrow(m.choose(zip(m.logic.lanes, options, strict=True)))


def world_size(m: Machine) -> Value:
    job = _worker_job(m)
    if job is None:
        return Unknown(kind=Kind.NUMBER)
    size = Const(sampled_world_size(job), variance=WORLD_SIZE)
    if job.worker_count is not None:
        return size
    return Unknown(kind=Kind.NUMBER, default=size, term=job.workers.term, variance=WORLD_SIZE)


def is_first_rank(m: Machine, owner: object = None) -> Value | None:
    return _is_rank(m, 0)


def _is_last_rank(m: Machine, owner: Value) -> Value | None:
    job = _worker_job(m)
    return _is_rank(m, sampled_world_size(job) - 1) if job is not None else None


def _is_rank(m: Machine, number: int) -> Value | None:
    if _worker_job(m) is None:
        return None
    return m.boolean(compare(m, "==", rank(m), Const(number)))


ATTRIBUTES.update(dict.fromkeys(ranks.RANK_ATTRIBUTES, lambda m, owner: rank(m)))
ATTRIBUTES.update(dict.fromkeys(ranks.WORLD_SIZE_ATTRIBUTES, lambda m, owner: world_size(m)))
ATTRIBUTES.update(dict.fromkeys(ranks.IS_FIRST_ATTRIBUTES, is_first_rank))
ATTRIBUTES.update(dict.fromkeys(ranks.IS_LAST_ATTRIBUTES, _is_last_rank))
models(ranks.IS_FIRST_CALLS)(is_first_rank)


def _is_about_whole_world(m: Machine, call: Call) -> bool:
    job = _worker_job(m)
    # Under V2, ray.air.session gives every worker the same answer.
    is_dropped = job is not None and job.target.v2 and call.name.startswith("ray.air.")
    return not is_dropped and is_whole_world(call.args.first)


def is_whole_world(group: Value | None) -> bool:
    return group is None or is_none(group) or group.type_name == "torch.distributed.group.WORLD"


@models(ranks.RANK_CALLS)
def _rank(m: Machine, call: Call) -> Value:
    return (
        rank(m)
        if _is_about_whole_world(m, call)
        else Unknown(kind=Kind.NUMBER, variance=RANK_TRACE)
    )


@models(ranks.WORLD_SIZE_CALLS)
def _world_size(m: Machine, call: Call) -> Value | None:
    return world_size(m) if _is_about_whole_world(m, call) else None


@models("ray.train.get_context")
def _context(m: Machine, call: Call) -> Value:
    return new_object(m, call)


@models("torch.distributed.is_initialized", "torch.distributed.is_available")
def _is_distributed(m: Machine, call: Call) -> Value | None:
    return YES if _worker_job(m) is not None else None


@models(GET_DEVICE)
def _device(m: Machine, call: Call) -> Value:
    return Device(Place.WORKER, term=hash(GET_DEVICE), site=call.site, made_by=call)


ATTRIBUTES["accelerate.Accelerator().device"] = lambda m, owner: Device(Place.WORKER)


@models(REPORT_CALL, V1_REPORT_CALLS)
def _report(m: Machine, call: Call) -> Value:
    note_report(m, call)
    # The dict may be changed afterwards, and rules want it as it was reported.
    args = call.args
    call.args = replace(
        args,
        positional=[
            copy_of(m, each) if index == 0 else each for index, each in enumerate(args.positional)
        ],
        keywords={k: copy_of(m, v) if k == "metrics" else v for k, v in args.keywords.items()},
    )
    job = _worker_job(m)
    if job is not None and (call.name == REPORT_CALL or not job.target.v2):
        m.sync(REPORT, "report()", call.site)
    return NONE
