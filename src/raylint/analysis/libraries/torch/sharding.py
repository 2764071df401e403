"""FSDP and FSDP2: when the ranks gather the shards of a model."""

from __future__ import annotations

from collections.abc import Sequence

from raylint.analysis.machine.conditions import truth
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.ranks import is_whole_world
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import new_object, opaque_result
from raylint.analysis.trace.logic import DIVERGENT, FALSE, TRUE, Formula
from raylint.analysis.trace.managers import is_unsynced, when_within
from raylint.analysis.trace.networks import is_module, submodules, wrapper_option
from raylint.analysis.trace.provenance import held_by, ingredients, inputs_of, reachable
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import (
    MISSING,
    NO,
    NONE,
    YES,
    Choice,
    Obj,
    Seq,
    Unknown,
    Value,
    fixed,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge.libraries.torch import FSDP, FSDP_CLASS, FULLY_SHARD, STATE_GETTERS
from raylint.knowledge.library import under

_GATHERING = "clip_grad_norm_ summon_full_params optim_state_dict full_optim_state_dict"
_SWITCHES = ("set_requires_gradient_sync", "set_reshard_after_backward", "unshard", "reshard")


@models(FULLY_SHARD)
def _fully_shard(m: Machine, call: Call) -> Value:
    given = call.args.get("module", 0) or Unknown()
    note = new_object(m, call)
    for module in filter(is_module, reachable([given], _listed)):
        if type(module) is Obj:
            m.store(module, Slot.SHARDING, note)
    # A part that is not known, such as one of `model.modules()`, still makes the whole nested.
    for whole in ingredients(inputs_of(given) if type(given) is Unknown else ()):
        if type(whole) is Obj and whole.is_module:
            m.store(
                whole, Slot.PARTS, m.sequence([whole.slots.get(Slot.PARTS, NONE), note], "tuple")
            )
    return given


def _listed(value: Value) -> Sequence[Value]:
    return inputs_of(value) if isinstance(value, Seq | Choice) else ()


def _when_sharded(m: Machine, model: Value) -> Formula:
    """When the model is the root of one that is sharded over all ranks."""
    if type(model) is not Obj:
        return FALSE
    if model.type_name == FSDP:
        strategy = wrapper_option(model, "sharding_strategy")
        is_plain = is_none(strategy) or (strategy or NONE).type_name.endswith(
            ("FULL_SHARD", "GRAD_OP")
        )
        groups = (wrapper_option(model, name) for name in ("process_group", "device_mesh"))
        return TRUE if is_plain and all(map(_spans_the_world, groups)) else FALSE
    note = m.load(model, Slot.SHARDING)
    meshes = (each.made_by.args.get("mesh") for each in options_of(note) if each.made_by)
    return m.logic.negate(m.absence(note)) if all(map(_spans_the_world, meshes)) else FALSE


def _spans_the_world(group: Value | None) -> bool:
    """A mesh does as it is made. A slice of one does not."""
    made = group.made_by if group is not None else None
    return is_whole_world(group) or (made is not None and made.name.endswith(".init_device_mesh"))


def _is_nested(model: Obj) -> bool:
    """Then its parts are gathered for every pass."""
    if model.type_name == FSDP:
        parts = [each for each in submodules(model) if each is not model]
        has_policy = not is_none(wrapper_option(model, "auto_wrap_policy"))
        return has_policy or any(each.type_name == FSDP for each in parts)
    own = options_of(model.slots.get(Slot.SHARDING))
    notes = (each for each in reachable([model], held_by) if made_by(each, FULLY_SHARD))
    return any(each not in own for each in notes)


def _gather(m: Machine, call: Call, model: Obj, kind: str, label: str) -> None:
    is_due = _when_sharded(m, model)
    if is_due != FALSE and not _is_nested(model):
        is_whole = truth(m, m.present(model.slots.get(Slot.IS_GATHERED, MISSING), lambda: NO))
        if not m.logic.variance(is_whole) & DIVERGENT:
            is_due = m.logic.without(is_due, is_whole)
    m.under(is_due, call.site, lambda: m.sync(kind, label, call.site))


def note_sharded_forward(m: Machine, call: Call, model: Obj) -> None:
    if model.type_name == FSDP or Slot.SHARDING in model.slots:
        _gather(m, call, model, "gathering forward", "forward pass")
        m.store(model, Slot.IS_GATHERED, YES)


def note_sharded_backward(m: Machine, model: Obj) -> Formula:
    """Gives the condition under which the pass makes the ranks meet."""
    if model.type_name != FSDP and Slot.SHARDING not in model.slots:
        return FALSE
    m.store(model, Slot.IS_GATHERED, NO)
    is_switched = any(name in model.slots for name in _SWITCHES)
    is_held_back = TRUE if is_switched else when_within(m.logic, m.context, is_unsynced)
    return m.logic.without(_when_sharded(m, model), is_held_back)


def note_sharded_method(m: Machine, call: Call, model: Obj) -> None:
    if call.method in _SWITCHES:
        m.store(model, call.method, call.callee)
    elif model.type_name == FSDP and call.method == "state_dict" and not _may_be_local(m):
        _gather(m, call, model, "gathering state", "state_dict()")


def _may_be_local(m: Machine) -> bool:
    kinds = (call.args.values for call in m.run.calls() if call.name.endswith("state_dict_type"))
    return any("LOCAL" in each.type_name for values in kinds for each in values)


@models(under(FSDP_CLASS, _GATHERING), under(FSDP, _GATHERING))
def _gathering(m: Machine, call: Call) -> Value:
    model = call.receiver if call.method == "clip_grad_norm_" else call.args.first
    _meet_if_sharded(m, call, model)
    return opaque_result(m, call)


@models(STATE_GETTERS)
def _get_state(m: Machine, call: Call) -> Value:
    options = (call.args.keywords.get("options") or NONE).made_by
    is_full = options is not None and fixed(options.args.get("full_state_dict", 0)) is True
    if is_full:
        _meet_if_sharded(m, call, call.args.get("model", 0))
    return opaque_result(m, call)


def _meet_if_sharded(m: Machine, call: Call, model: Value | None) -> None:
    label = f"{call.name.rpartition('.')[2]}()"

    def meet(option: Value) -> Value:
        m.under(_when_sharded(m, option), call.site, lambda: m.sync(label, label, call.site))
        return NONE

    m.each(model or Unknown(), call.site, meet)
