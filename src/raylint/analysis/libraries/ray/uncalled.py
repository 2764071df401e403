"""The functions that belong to a job although its run did not enter them.

Without this they would be taken for worker code of an unknown job, which has several workers and
no fixed flags.
"""

from __future__ import annotations

from raylint.analysis.machine.names import variable
from raylint.analysis.machine.state import Machine
from raylint.analysis.syntax.scopes import free_names
from raylint.analysis.trace.members import home_of
from raylint.analysis.trace.values import Function, Obj


def adopt_uncalled_functions(m: Machine) -> None:
    run = m.run
    evaluated = {node for frame in run.frames for node in frame.values}
    pending = list({frame.function for frame in run.frames if frame.function is not None})
    if run.job is not None and not run.job.has_several_workers:
        # A framework that is not understood may call any method of what it is handed.
        instances = (each for each in run.escaped if type(each) is Obj and each.cls is not None)
        classes = {cls for each in instances if each.cls for cls in each.cls.lineage}
        pending += (
            each for cls in classes for each in cls.slots.values() if type(each) is Function
        )
    seen = set(pending)
    for function in pending:
        m.mark_reached(function)
        for use in free_names(function.node):
            home = home_of(function.scope, use.value) if use not in evaluated else None
            # Only a function that leads to `report` is worth loading a module for.
            if home is not None and (
                type(home.slots[use.value]) is Function or use.value in m.reporters
            ):
                named = variable(m, home, use.value)
                if type(named) is Function and named not in seen:
                    seen.add(named)
                    pending.append(named)
