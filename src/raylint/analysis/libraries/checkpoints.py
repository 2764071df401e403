"""Checkpoints, the temporary folders that they are made from, and what a `report` carries."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from raylint.analysis.libraries.paths import TEMPORARY_DIRECTORY, start_of
from raylint.analysis.libraries.registry import models, new_object
from raylint.analysis.machine.containers import copy_of
from raylint.analysis.machine.exceptions import CLOSED
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace import Call, Side, Step
from raylint.analysis.values import (
    MISSING,
    NONE,
    Obj,
    Unknown,
    Value,
    fixed,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge.checkpoints import CHECKPOINT_MAKERS
from raylint.knowledge.sync import REPORT_CALL

_FOLDER = "<folder>"
_ENTERED = "<entered>"


@dataclass(eq=False, slots=True, repr=False)
class Report(Step):
    """A call of `report`, with what it carried at that moment."""

    call: Call
    metrics: Value | None
    checkpoint: Value
    deleted: list[Obj]
    """The checkpoint's `TemporaryDirectory`, if that has been closed by now."""
    is_delivered: bool
    """False for a `report` of the wrong library, which V2 drops or rejects."""


@models(CHECKPOINT_MAKERS)
def _checkpoint(m: Machine, call: Call) -> Value:
    checkpoint = new_object(m, call)
    if is_none(call.args.get("filesystem", 1)) and call.args.first is not None:
        checkpoint.slots[_FOLDER] = call.args.first
    return checkpoint


def folder_of(checkpoint: Value) -> Value | None:
    """The local folder that a checkpoint was made from."""
    return checkpoint.slots.get(_FOLDER) if type(checkpoint) is Obj else None


def temporary_directories(path: Value | None) -> Iterator[Obj]:
    """The `TemporaryDirectory` that the path lies in, unless it was told not to delete."""
    for option in options_of(path):
        for start in options_of(start_of(option)):
            making = made_by(start, TEMPORARY_DIRECTORY)
            deletes = making and fixed(making.args.get("delete") or NONE, False) is not False
            if deletes and type(start) is Obj:
                yield start


@models(f"{TEMPORARY_DIRECTORY}().cleanup")
def _clean_up(m: Machine, call: Call) -> Value:
    if type(call.receiver) is Obj:
        m.store(call.receiver, CLOSED, Unknown(site=call.site))
    return NONE


@models("os.makedirs", "os.mkdir", "path.mkdir")
def _make_again(m: Machine, call: Call) -> None:
    for directory in temporary_directories(call.receiver or call.args.first):
        if CLOSED in directory.slots:
            m.store(directory, CLOSED, MISSING)


@models("contextlib.ExitStack().enter_context")
def _enter_context(m: Machine, call: Call) -> Value | None:
    manager = call.args.first
    if type(manager) is Obj and call.receiver is not None:
        m.store(manager, _ENTERED, call.receiver)
    return manager


def closer_of(directory: Obj) -> Obj:
    """What `with` closes in order to delete the directory: itself, or its `ExitStack`."""
    stack = directory.slots.get(_ENTERED)
    return stack if type(stack) is Obj else directory


def note_report(m: Machine, call: Call) -> None:
    if not m.is_recording or m.run.job is None:
        return
    checkpoint = m.present(call.args.get("checkpoint", 1) or NONE, lambda: NONE)
    deleted = []

    def note_deleted(option: Value) -> Value:
        for directory in temporary_directories(m.narrow(folder_of(option) or NONE)):
            if m.load(closer_of(directory), CLOSED) is not MISSING:
                deleted.append(directory)
        return NONE

    m.each(checkpoint, call.site, note_deleted)
    metrics = call.args.get("metrics", 0)
    is_trains = call.name == REPORT_CALL
    is_delivered = not m.run.job.target.v2 or is_trains == (m.run.side is Side.WORKER)
    m.record(
        Report(
            call.site,
            m.path,
            m.context,
            call,
            metrics and copy_of(m, metrics, deep=True, depth=2),
            checkpoint,
            deleted,
            is_delivered,
        )
    )
