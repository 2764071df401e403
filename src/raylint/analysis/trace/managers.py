"""The context managers that are open at a step."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from raylint.analysis.trace.logic import TRUE, Formula, Logic
from raylint.analysis.trace.steps import Context
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import Choice, Obj, Seq, Value, options_of
from raylint.knowledge.known import KNOWN


def open_managers(context: Context) -> Iterator[Value]:
    """Those of `with` blocks and decorators, and those that were entered on an open `ExitStack`."""
    for manager in context.managers:
        yield manager
        for stack in options_of(manager):
            entered = stack.slots.get(Slot.ENTERED_HERE) if type(stack) is Obj else None
            yield from entered.slots.values() if type(entered) is Seq else ()


def when_within(logic: Logic, context: Context, is_wanted: Callable[[Value], bool]) -> Formula:
    """The condition under which such a manager is open. Which one is entered may be a choice."""
    managers = open_managers(context)
    cases = (c for m in managers for c in (m.options if type(m) is Choice else [(TRUE, m)]))
    return logic.any_of(gate for gate, each in cases if is_wanted(each))


def is_unsynced(manager: Value) -> bool:
    call = manager.made_by
    return (
        call is not None
        and (call.method or call.name.rpartition(".")[2]) in KNOWN.unsynced_managers
    )


def is_held_back(context: Context) -> bool:
    """Whether a framework's backward pass may be one that needs no answer."""
    return any(is_unsynced(each) for m in open_managers(context) for each in options_of(m))
