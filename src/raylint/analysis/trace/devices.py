"""Which device a value names, and where a tensor or module lies."""

from __future__ import annotations

import re

from raylint.analysis.trace.logic import RANK_TRACE, Formula
from raylint.analysis.trace.paths import known_text, leading_text
from raylint.analysis.trace.runs import Run, Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import (
    Device,
    Kind,
    Obj,
    Place,
    Unknown,
    Value,
    fixed,
    is_none,
    options_of,
)

MOVES = frozenset({"to", "cuda", "cpu"})


def cuda_is_available(run: Run) -> Formula:
    """The driver's answer need not be the workers'."""
    return run.logic.fact(("CUDA is available", run.side is Side.WORKER))


def driver_has_cuda(run: Run) -> Formula:
    return run.logic.fact(("CUDA is available", False))


def device_named(value: Value | None) -> Device | None:
    """The device that an argument names. Of several, a GPU is the one that matters."""
    options = options_of(value)
    devices = [_device(option) for option in options]
    known = [device for device in devices if device is not None]
    gpus = [device for device in known if device.place is not Place.CPU]
    if not gpus:
        return known[0] if known and len(known) == len(devices) else None
    is_certain = len(gpus) == len(devices) and all(gpu.certain for gpu in gpus)
    indexes = {gpu.index for gpu in gpus}
    index = indexes.pop() if len(indexes) == 1 else None
    return Device(gpus[0].place, index, is_certain, variance=value.variance if value else 0)


def _device(value: Value) -> Device | None:
    if type(value) is Device:
        return value
    if type(fixed(value)) is int:
        return Device(Place.CUDA, fixed(value))
    if leading_text(value).startswith("cuda"):
        index = re.fullmatch(r"cuda:(\d{1,3})", known_text(value) or "")
        return Device(Place.CUDA, int(index[1]) if index else None)
    if known_text(value) == "cpu":
        return Device(Place.CPU)
    return device_of(value) if type(value) is Unknown and value.kind is Kind.TENSOR else None


def device_of(value: Value) -> Device | None:
    """Where a tensor or module lies."""
    if type(value) is Unknown:
        return value.device
    placed = options_of(value.slots.get(Slot.DEVICE)) if type(value) is Obj else []
    devices = [each for each in placed if type(each) is Device]
    return next(
        (each for each in devices if each.place is not Place.CPU), next(iter(devices), None)
    )


def is_move(call: Call) -> bool:
    """`.to(torch.float16)` converts without moving."""
    if call.method != "to":
        return call.method in MOVES
    target = call.args.get("device", 0)
    return target is not None and not target.type_name.startswith(_DTYPES)


_DTYPES = tuple(
    f"torch.{name}" for name in ("float", "bfloat", "int", "uint", "long", "half", "double", "bool")
)


def destination(call: Call) -> Device | None:
    """Where `.to`, `.cuda` or `.cpu` moves its object."""
    target = call.args.get("device", 0)
    if call.method == "cpu":
        return Device(Place.CPU)
    if call.method == "to":
        return device_named(target)
    named = None if is_none(target) else device_named(target)
    by_rank = target is not None and target.variance & RANK_TRACE
    return Device(Place.CUDA) if named is None or by_rank else named
