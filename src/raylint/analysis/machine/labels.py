"""Spares the runs of a decorator such as `@public_api`, which a framework puts on everything."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.machine.unseen import add_reach
from raylint.analysis.trace.gaps import Unseen
from raylint.analysis.trace.steps import Arguments
from raylint.analysis.trace.values import Class, Function, Unknown, Value, next_serial
from raylint.source.parsing import Site

_STEPS_WORTH_SPARING = 40


def apply_own_decorator(m: Machine, decorator: Value, definition: Value, site: Site) -> Value:
    """Where nothing is recorded, a costly one that only labels a definition is run once."""
    kind = (decorator, type(definition))
    if (labels := m.labels.get(kind)) is not None and not m.is_recording:
        if type(definition) is Class:
            definition.slots.update((label, Unknown()) for label in labels)
        return definition
    started, earlier_changes, steps = next_serial(), len(m.journal), m.budget.steps
    result = m.call(decorator, Arguments([definition]), site)
    if kind not in m.labels:
        changes = [each for each in m.journal[earlier_changes:] if each.target.serial < started]
        only_labels = (
            result is definition
            and m.budget.steps - steps > _STEPS_WORTH_SPARING
            and all(each.target is definition for each in changes)
            and _reaches_no_object(m, decorator)
        )
        m.labels[kind] = [each.key for each in changes] if only_labels else None
    return result


def _reaches_no_object(m: Machine, decorator: Value) -> bool:
    """So it has no registry to add some other definition to, and no library to change one."""
    unseen = Unseen()
    reached = add_reach(m, unseen, [decorator])
    return not unseen.is_open and all(type(each) is Function for each in reached)
