"""Temporary folders, and when they go away."""

from __future__ import annotations

from raylint.analysis.machine.operators import joined
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import new_object
from raylint.analysis.trace.paths import temporary_directories
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    MISSING,
    NONE,
    Obj,
    Slot,
    Unknown,
    Value,
)
from raylint.knowledge.libraries.python import TEMPORARY_DIRECTORY


@models(f"{TEMPORARY_DIRECTORY}().cleanup")
def _clean_up(m: Machine, call: Call) -> Value:
    if type(call.receiver) is Obj:
        m.store(call.receiver, Slot.CLOSED, Unknown(site=call.site))
    return NONE


@models("os.makedirs", "os.mkdir", "path.mkdir")
def _make_again(m: Machine, call: Call) -> None:
    for directory in temporary_directories(call.receiver or call.args.first):
        if Slot.CLOSED in directory.slots:
            m.store(directory, Slot.CLOSED, MISSING)


@models("contextlib.ExitStack().enter_context")
def _enter_context(m: Machine, call: Call) -> Value | None:
    manager = call.args.first
    if type(manager) is Obj and call.receiver is not None:
        m.store(manager, Slot.ENTERED, call.receiver)
    return manager


@models(TEMPORARY_DIRECTORY)
def _temporary_directory(m: Machine, call: Call) -> Value:
    """The object also stands for its path, so that a path shows whether its folder is gone."""
    folder = new_object(m, call)
    folder.slots["name"] = joined(m, [folder])
    return folder
