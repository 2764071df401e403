"""Accelerate: what it wraps, and when it waits."""

from __future__ import annotations

from raylint.analysis.libraries.torch.preparing import prepare_each
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import ATTRIBUTES, SYNC_TESTS, models
from raylint.analysis.trace.managers import is_unsynced, open_managers
from raylint.analysis.trace.networks import is_module
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    NO,
    NONE,
    Device,
    Obj,
    Place,
    Slot,
    Unknown,
    Value,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.libraries.accelerate import (
    ACCELERATOR,
    SHARDING_OPTIONS,
)
from raylint.knowledge.library import under


@models(under(ACCELERATOR, "prepare prepare_model prepare_data_loader"))
def _prepare(m: Machine, call: Call) -> Value | None:
    return prepare_each(m, call, "accelerate.PreparedModel()")


@models(f"{ACCELERATOR}.unwrap_model")
def _unwrap(m: Machine, call: Call) -> Value:
    def unwrap(model: Value) -> Value:
        return model.slots.get(Slot.WRAPPED, model) if type(model) is Obj else model

    return m.each(call.args.first or Unknown(), call.site, unwrap)


@ATTRIBUTES.register(f"{ACCELERATOR}.device")
def _device(m: Machine, owner: Value) -> Value:
    return Device(Place.WORKER)


@SYNC_TESTS.register("accelerate")
def _waits_for_others(call: Call) -> bool | None:
    maker = call.receiver.made_by if call.receiver is not None else None
    if call.name == f"{ACCELERATOR}.save_state" and maker is not None:
        return _saves_collectively(maker)
    if call.method in ("prepare", "prepare_model"):
        is_for_evaluation = fixed(call.args.keywords.get("evaluation_mode", NO)) is not False
        return not is_for_evaluation and not all(map(_is_no_model, call.args.values))
    managers = (each for manager in open_managers(call.context) for each in options_of(manager))
    return False if call.method == "backward" and any(map(is_unsynced, managers)) else None


def _is_no_model(value: Value) -> bool:
    """Of all that is prepared, only a model is wrapped with the other ranks."""
    return all(
        not is_module(each) and (type(each) is not Unknown or "schedul" in each.type_name)
        for each in options_of(value)
    )


def _saves_collectively(accelerator: Call) -> bool:
    given = accelerator.args.keywords
    if any(not is_none(given[k]) and given[k].made_by for k in SHARDING_OPTIONS if k in given):
        return True
    project = (given.get("project_config") or NONE).made_by
    return project is not None and fixed(project.args.get("automatic_checkpoint_naming")) is True
