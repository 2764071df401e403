"""Accelerate: what it wraps, and when it waits."""

from __future__ import annotations

from raylint.analysis.libraries.torch.preparing import prepare_each
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import ATTRIBUTES, SYNC_TESTS, models
from raylint.analysis.outside.sync import equalise, shared_result
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    NONE,
    Device,
    Obj,
    Place,
    Slot,
    Unknown,
    Value,
    fixed,
    is_none,
)
from raylint.knowledge.libraries.accelerate import (
    ACCELERATOR,
    IN_PLACE_BROADCASTS,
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


@models(IN_PLACE_BROADCASTS)
def _broadcast(m: Machine, call: Call) -> Value:
    equalise(m, call, call.args.first)
    return shared_result(m, call)


@SYNC_TESTS.register("accelerate")
def _waits_for_others(call: Call) -> bool | None:
    maker = call.receiver.made_by if call.receiver is not None else None
    is_saving = call.name == f"{ACCELERATOR}.save_state"
    return _saves_collectively(maker) if is_saving and maker is not None else None


def _saves_collectively(accelerator: Call) -> bool:
    given = accelerator.args.keywords
    if any(not is_none(given[k]) and given[k].made_by for k in SHARDING_OPTIONS if k in given):
        return True
    project = (given.get("project_config") or NONE).made_by
    return project is not None and fixed(project.args.get("automatic_checkpoint_naming")) is True
