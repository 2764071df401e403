"""`prepare_model` and `prepare_data_loader`."""

from __future__ import annotations

from raylint.analysis.libraries.torch.loaders import prepared_loader
from raylint.analysis.libraries.torch.networks import (
    move_module,
    move_to_worker,
    placed_by,
    wrapper,
)
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import SYNC_TESTS, models
from raylint.analysis.trace.devices import device_named
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import YES, Const, Unknown, Value, fixed
from raylint.knowledge.libraries.ray import PREPARE_LOADER, PREPARE_MODEL
from raylint.knowledge.libraries.torch import DDP, FSDP


@models(PREPARE_MODEL)
def _prepare_model(m: Machine, call: Call) -> Value:
    model = call.args.get("model", 0) or Unknown()
    strategy = fixed(call.args.get("parallel_strategy", 2) or Const("ddp"), "unknown")
    moves = call.args.get("move_to_device", 1)
    is_moved_by_ray = moves is None or fixed(moves) is True
    if is_moved_by_ray:
        move_to_worker(m, call, model)
    elif fixed(moves) is not False:
        move_module(m, model, placed_by(m, call, device_named(moves)))
    if strategy is None or fixed(call.args.get("wrap_ddp")) is False:
        return model
    wrapping = wrapper(m, call, model, DDP if strategy == "ddp" else FSDP)
    if type(model) is Unknown and is_moved_by_ray:
        move_to_worker(m, call, wrapping)  # The model itself has no slot for its device.
    return wrapping


@models(PREPARE_LOADER)
def _prepare_loader(m: Machine, call: Call) -> Value:
    shards = fixed(call.args.get("add_dist_sampler", 1) or YES) is not False
    moves = fixed(call.args.get("move_to_device", 2) or YES) is not False
    loader = call.args.get("data_loader", 0) or Unknown()
    return m.each(loader, call.site, lambda each: prepared_loader(m, call, each, shards, moves))


@SYNC_TESTS.register("ray")
def _wraps_the_model(call: Call) -> bool | None:
    if call.name != PREPARE_MODEL:
        return None
    return fixed(call.args.get("parallel_strategy", 2), "") is not None
