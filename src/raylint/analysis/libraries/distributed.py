"""Collectives: where they make the ranks meet, and which values they make equal."""

from __future__ import annotations

from raylint.analysis.libraries.networks import PREPARE_MODEL
from raylint.analysis.libraries.ray_worker import is_whole_world
from raylint.analysis.libraries.registry import models, opaque_result
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace import Call
from raylint.analysis.values import (
    NONE,
    REST,
    Seq,
    Unknown,
    Value,
    fixed,
    is_none,
    next_serial,
    options_of,
)
from raylint.knowledge import sync


def note_sync(m: Machine, call: Call) -> None:
    if _is_sync_point(call):
        kind = "barrier" if call.name in sync.PROCESS_GROUP_BARRIERS else call.name
        m.sync(kind, f"{call.name.rpartition('.')[2]}()", call.site)


def _is_sync_point(call: Call) -> bool:
    name, args = call.name, call.args
    if name in sync.TORCH_COLLECTIVES:
        return is_whole_world(args.get("group", sync.TORCH_COLLECTIVES[name].group_position))
    if name in sync.SYNC_IF_ASKED:
        return fixed(args.get(sync.SYNC_IF_ASKED[name])) is True and not args.get("rank_zero_only")
    if name == PREPARE_MODEL:
        return fixed(args.get("parallel_strategy", 2), "") is not None
    if name == "torch.nn.DistributedDataParallel":
        return is_whole_world(args.get("process_group"))
    maker = call.receiver.made_by if call.receiver is not None else None
    if name == "accelerate.Accelerator().save_state" and maker is not None:
        return _saves_collectively(maker)
    if name.startswith("torchmetrics.") and call.method == "compute" and maker is not None:
        options = (maker.args.get(each) for each in ("sync_on_compute", "process_group"))
        return all(each is None or fixed(each) is True for each in options)
    if name.startswith("lightning.Trainer().") and maker is not None:
        # Without Ray's strategy it is one process's own trainer, which waits for nobody.
        return name in sync.SYNC_CALLS and maker.args.get("strategy") is not None
    return name in sync.SYNC_CALLS


def _saves_collectively(accelerator: Call) -> bool:
    given = accelerator.args.keywords
    if any(
        not is_none(given[k]) and given[k].made_by
        for k in sync.SHARDING_ACCELERATOR_OPTIONS
        if k in given
    ):
        return True
    project = (given.get("project_config") or NONE).made_by
    return project is not None and fixed(project.args.get("automatic_checkpoint_naming")) is True


@models(sync.TORCH_COLLECTIVES)
def _collective(m: Machine, call: Call) -> Value:
    if parameter := sync.TORCH_COLLECTIVES[call.name].equalises:
        _equalise(m, call.args.get(parameter, 0))
    return opaque_result(m, call)


@models(sync.UNIFORM_RESULTS)
def _shared_result(m: Machine, call: Call) -> Value:
    given = call.args.first
    if call.name in ("accelerate.broadcast", "accelerate.broadcast_object_list"):
        _equalise(m, given)
    result = Unknown("shared", site=call.site, made_by=call)
    if type(given) is Unknown:
        result.kind, result.device = given.kind, given.device
        result.is_scalar = given.is_scalar if "reduce" in call.name else None
    return result


def _equalise(m: Machine, value: Value | None) -> None:
    """Makes the value the same on every rank, in place, whichever of its options it is."""
    term = next_serial()
    for option in options_of(value):
        if type(option) is Unknown:
            option.term, option.variance, option.condition, option.default = term, 0, None, None
            # `tensor.data` and `tensor[0]` are views, so what they are taken from changes too.
            if option.how in (".data", "[]"):
                option.inputs[0].variance = 0
        elif type(option) is Seq:
            for key in {*option.slots, *([] if option.slots else [REST])}:
                m.overwrite(option, key, Unknown("shared", term=hash((term, key))))
