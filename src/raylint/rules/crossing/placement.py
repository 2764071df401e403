"""CUDA objects that the driver makes and a job takes along, and where each side uses them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.trace.devices import MOVES, destination, is_move
from raylint.analysis.trace.networks import submodules
from raylint.analysis.trace.runs import Capture, Job, Run
from raylint.analysis.trace.steps import Call, Frame
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import NONE, Kind, Obj, Place, Unknown, Value, options_of
from raylint.source.parsing import Site


class Placement(NamedTuple):
    """A call that puts something on a GPU, with what crosses to the workers because of it."""

    call: Call
    captures: list[Capture]


def captured_placements(driver: Run, job: Job) -> list[Placement]:
    by_call: dict[Call, list[Capture]] = defaultdict(list)
    for capture in job.captures:
        device = job.devices.get(capture.value)
        if device is None or device.place is not Place.CUDA or device.made_by is None:
            continue
        if _is_moved_back_in_a_loop(driver, job, capture.value, device.made_by):
            continue
        # A module's layers were moved with it, and are not objects of their own.
        holders = (job.devices.get(holder) for holder in capture.holders)
        if device.by_driver and not any(
            each is not None and each.place is Place.CUDA for each in holders
        ):
            by_call[device.made_by].append(capture)
    return [Placement(call, captures) for call, captures in by_call.items()]


def _is_moved_back_in_a_loop(driver: Run, job: Job, module: Value, placing: Call) -> bool:
    """A loop that is followed once moves only "some item" of its list, yet may well move all."""
    return type(module) is Obj and any(
        call.context.loops
        and call.method in MOVES
        and placing.time < call.time < job.time
        and is_move(call)
        and (device := destination(call)) is not None
        and device.place is Place.CPU
        # Each pass of the loop that built the list has made a module of its own.
        and any(each.site == module.site for each in submodules(call.receiver or NONE))
        for call in driver.calls()
    )


class Use(NamedTuple):
    site: Site
    frame: Frame


def reads_of(run: Run, value: Value, top_level: Frame | None = None) -> Iterator[Use]:
    """The names, attributes and subscripts in a run that evaluate to the value."""
    for frame in [*run.frames, *([top_level] if top_level else [])]:
        for node, found in frame.values.items():
            if isinstance(node, cst.Name | cst.Attribute | cst.Subscript) and value in options_of(
                found
            ):
                yield Use(Site(frame.scope.file, node), frame)


def is_computed_with(driver: Run, placement: Placement) -> bool:
    """Whether the driver does more with the object than hold it and hand it on."""
    placed = placement.call.result
    if any(capture.value is not placed for capture in placement.captures):
        return True
    if any(_works_on(call, placed) for call in driver.calls() if call is not placement.call):
        return True
    frames = {step.frame for step in driver.steps}
    results = (value for frame in frames for value in frame.values.values())
    return any(
        type(value) is Unknown and placed in value.inputs and not _is_description(value)
        for value in results
        if value is not placed
    )


_HOUSEKEEPING = frozenset(
    {"eval", "train", "requires_grad_", "load_state_dict", "size", "dim", "numel"}
)
_HANDING_ON = ("builtins.len", "builtins.dict", "builtins.print", "functools.partial", "ray.")


def _works_on(call: Call, value: Value) -> bool:
    if value in options_of(call.receiver):
        return call.method not in _HOUSEKEEPING
    is_given = any(value in options_of(each) for each in call.args.values)
    return is_given and bool(call.name) and not call.name.startswith(_HANDING_ON)


def _is_description(value: Unknown) -> bool:
    return value.how in (How.ATTRIBUTE, How.PROPERTY, How.LENGTH)


def can_be_moved(value: Value) -> bool:
    """Whether it is known to have a `.to` method, as a dict that `torch.load` gives does not."""
    if type(value) is Obj:
        return value.is_module
    was_moved = value.made_by is not None and value.made_by.method in ("to", "cuda")
    return type(value) is Unknown and (value.kind is Kind.TENSOR or was_moved)
