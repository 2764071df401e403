"""Temporary folders, and when they go away."""

from __future__ import annotations

from raylint.analysis.machine.calls import SUSPENDED
from raylint.analysis.machine.containers import append
from raylint.analysis.machine.exceptions import close
from raylint.analysis.machine.operators import joined
from raylint.analysis.machine.state import Machine
from raylint.analysis.machine.unseen import add_reach, skip
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import new_object
from raylint.analysis.trace.gaps import Gap, Why
from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.paths import temporary_directories
from raylint.analysis.trace.provenance import inputs_of
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import MISSING, NONE, Obj, Seq, Value, options_of
from raylint.knowledge.libraries.python import TEMPORARY_DIRECTORY

_EXIT_STACK = "contextlib.ExitStack"


@models(f"{TEMPORARY_DIRECTORY}().cleanup")
def _clean_up(m: Machine, call: Call) -> Value:
    if type(call.receiver) is Obj:
        close(m, call.receiver, call.site)
    return NONE


@models("os.makedirs", "os.mkdir", "path.mkdir")
def _make_again(m: Machine, call: Call) -> None:
    for directory in temporary_directories(call.receiver or call.args.first):
        if Slot.CLOSED in directory.slots:
            m.store(directory, Slot.CLOSED, MISSING)


@models(f"{_EXIT_STACK}().enter_context")
def _enter_context(m: Machine, call: Call) -> Value | None:
    stack = call.receiver

    def enter(manager: Value) -> Value:
        if type(stack) is Obj:
            entered = stack.slots.get(Slot.ENTERED_HERE)
            if type(entered) is not Seq:
                entered = Seq(type_name="tuple", birth=stack.birth, serial=stack.serial)
                m.overwrite(stack, Slot.ENTERED_HERE, entered)
            append(m, entered, manager, None)
        if type(manager) is Obj and stack is not None:
            m.store(manager, Slot.ENTERED, stack)
        if manager.type_name == SUSPENDED and manager.made_by is not None:
            reason = "a context manager of the project's is entered on an ExitStack"
            add_reach(m, m.run.unseen, [manager.made_by.callee])
            return skip(m, manager.made_by, Gap(call.site, Why.OUTSIDE, reason))
        method = own_method(manager, "__enter__")
        return m.call(method, Arguments(), call.site) if method else manager

    return call.args.first and m.each(call.args.first, call.site, enter)


@models(f"{_EXIT_STACK}().pop_all")
def _pop_all(m: Machine, call: Call) -> Value:
    heir = new_object(m, call, f"{_EXIT_STACK}()")
    entered = call.receiver.slots.get(Slot.ENTERED_HERE) if type(call.receiver) is Obj else None
    for manager in (each for v in inputs_of(entered or NONE) for each in options_of(v)):
        if type(manager) is Obj:
            m.store(manager, Slot.ENTERED, heir)
    return heir


@models(TEMPORARY_DIRECTORY)
def _temporary_directory(m: Machine, call: Call) -> Value:
    """The object also stands for its path, so that a path shows whether its folder is gone."""
    folder = new_object(m, call)
    folder.slots["name"] = joined(m, [folder])
    return folder
