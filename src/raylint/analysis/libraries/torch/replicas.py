"""When the passes through a wrapped model make the ranks meet."""

from __future__ import annotations

from raylint.analysis.libraries.torch.sharding import note_sharded_backward
from raylint.analysis.machine.conditions import truth
from raylint.analysis.machine.state import Machine
from raylint.analysis.machine.unseen import add_reach
from raylint.analysis.outside.ranks import is_whole_world
from raylint.analysis.outside.registry import ATTRIBUTES, DECORATORS
from raylint.analysis.trace.logic import DIVERGENT, TRUE, Formula
from raylint.analysis.trace.managers import is_unsynced, when_within
from raylint.analysis.trace.members import class_member
from raylint.analysis.trace.networks import models_behind, submodules, wrapper_option
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import (
    MISSING,
    YES,
    Class,
    Function,
    Obj,
    Value,
    fixed,
    is_none,
    made_by,
)
from raylint.knowledge.libraries.torch import DDP, MODELS_WITH_BATCH_NORM, NO_GRADIENTS


def _has_batch_norm(construction: Call) -> bool:
    name, args = construction.name, construction.args
    last = name.rpartition(".")[2]
    if name.startswith("torchvision.models."):
        is_family = last.startswith(MODELS_WITH_BATCH_NORM) or last.endswith("_bn")
        return is_family and args.get("norm_layer") is None
    tracks = args.get("track_running_stats")
    return "BatchNorm" in last and (tracks is None or fixed(tracks) is True)


def note_forward(m: Machine, call: Call, wrapper: Obj) -> None:
    """DDP broadcasts its buffers, unless the pass before this one needed no gradients."""
    if not _spans_the_world(wrapper) or not _broadcasts_buffers(wrapper):
        return
    is_due = truth(m, m.present(wrapper.slots.get(Slot.SYNCS_BUFFERS, MISSING), lambda: YES))
    # Where the ranks are out of step already, the first pass that parted them is to blame.
    is_due = TRUE if m.logic.variance(is_due) & DIVERGENT else is_due
    is_on = _syncs_gradients(m, wrapper)
    m.under(
        m.logic.both(is_due, is_on), call.site, lambda: m.sync("forward", "forward pass", call.site)
    )
    is_on = m.logic.without(is_on, when_within(m.logic, m.context, _turns_gradients_off))
    m.store(wrapper, Slot.SYNCS_BUFFERS, m.boolean(is_on))


def note_backward(m: Machine, call: Call, loss: Value) -> None:
    models = models_behind(loss)
    conditions = [note_sharded_backward(m, each) for each in models]
    conditions += (_syncs_gradients(m, each) for each in models if _spans_the_world(each))
    m.under(
        m.logic.any_of(conditions), call.site, lambda: m.sync("backward", "backward()", call.site)
    )


def _syncs_gradients(m: Machine, wrapper: Obj) -> Formula:
    switch = m.present(wrapper.slots.get("require_backward_grad_sync", MISSING), lambda: YES)
    return m.logic.without(truth(m, switch), when_within(m.logic, m.context, is_unsynced))


def _spans_the_world(model: Obj) -> bool:
    groups = (wrapper_option(model, name) for name in ("process_group", "device_mesh"))
    return model.type_name == DDP and all(map(is_whole_world, groups))


def _broadcasts_buffers(wrapper: Obj) -> bool:
    flags = (
        wrapper_option(wrapper, name) for name in ("broadcast_buffers", "forward_sync_buffers")
    )
    if any(not is_none(flag) and fixed(flag) is not True for flag in flags):
        return False
    return any(map(_has_buffer, submodules(wrapper)))


def _has_buffer(module: Value) -> bool:
    slots = module.slots if type(module) is Obj else {}
    if slots.get(Slot.BUFFERS) is YES or any(made_by(v, "torch.nn.Buffer") for v in slots.values()):
        return True
    return module.made_by is not None and _has_batch_norm(module.made_by)


def _turns_gradients_off(manager: Value) -> bool:
    call = made_by(manager, "torch.set_grad_enabled")
    is_off = call is not None and fixed(call.args.first) is False
    return is_off or manager.type_name.removesuffix("()") in NO_GRADIENTS


@DECORATORS.register(NO_GRADIENTS)
def _without_gradients(function: Value, args: Arguments) -> Value:
    if type(function) is Function:
        function.managers += (Obj(type_name="torch.no_grad()"),)
    return function


@ATTRIBUTES.register("torch.autograd.Function.apply")
def _custom_operation(m: Machine, cls: Value) -> None:
    """Only autograd calls its methods, which may be where the ranks share gradients."""
    lineage = cls.lineage if type(cls) is Class else []
    methods = (class_member(lineage, name) for name in ("forward", "backward"))
    add_reach(m, m.run.unseen, filter(None, methods))
