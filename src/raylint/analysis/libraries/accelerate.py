"""Accelerate: what it wraps, and when it waits."""

from __future__ import annotations

from raylint.analysis.libraries.torch.preparing import prepare_each
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import ATTRIBUTES, SYNC_TESTS, models
from raylint.analysis.trace.managers import is_held_back
from raylint.analysis.trace.networks import is_module
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import (
    NO,
    NONE,
    Device,
    Obj,
    Place,
    Unknown,
    Value,
    fixed,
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
    if call.method in ("get_state_dict", "save_model") and maker is not None:
        return maker.args.keywords.get("fsdp_plugin", NONE).made_by is not None
    if call.method in ("prepare", "prepare_model"):
        is_for_evaluation = fixed(call.args.keywords.get("evaluation_mode", NO)) is not False
        return not is_for_evaluation and not all(map(_is_no_model, call.args.values))
    return False if call.method == "backward" and is_held_back(call.context) else None


def _is_no_model(value: Value) -> bool:
    """Of all that is prepared, only a model is wrapped with the other ranks."""
    return all(
        not is_module(each) and (type(each) is not Unknown or "schedul" in each.type_name)
        for each in options_of(value)
    )


def _shards(accelerator: Call) -> bool:
    return any(accelerator.args.keywords.get(each, NONE).made_by for each in SHARDING_OPTIONS)


def _saves_collectively(accelerator: Call) -> bool:
    project = accelerator.args.keywords.get("project_config", NONE).made_by
    names_itself = project is not None and fixed(project.args.get("automatic_checkpoint_naming"))
    return names_itself is True or _shards(accelerator)
