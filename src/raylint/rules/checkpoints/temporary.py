"""When the `TemporaryDirectory` of a reported checkpoint goes away."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.order import steps_after
from raylint.analysis.queries.reports import reported_folders
from raylint.analysis.trace.paths import closer_of, temporary_directories
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Frame, Report
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import Obj
from raylint.knowledge.checkpoints import WAITS_FOR_UPLOADS
from raylint.source.tree import walk


def _directories(run: Run, report: Report) -> Iterator[Obj]:
    for reported in reported_folders(run, report):
        yield from temporary_directories(reported.folder)


def deleted_before(run: Run, report: Report) -> Obj | None:
    """A directory that has been closed, or whose only owner was a function that has returned."""
    running = {step.frame for step in report.stack()}
    collected = (
        each
        for each in _directories(run, report)
        if (owner := _sole_owner(each)) is not None and owner not in running
    )
    return next(iter(report.deleted), None) or next(collected, None)


def deleted_during_upload(run: Run, report: Report) -> Obj | None:
    """A directory that goes away with nothing having waited for the report's upload."""
    later = steps_after(run, report)
    waits = [step for step in later if type(step) is Call and step.name == WAITS_FOR_UPLOADS]
    for directory in _directories(run, report):
        closer = closer_of(directory)
        if closer in report.context.managers:
            if not any(closer in wait.context.managers for wait in waits):
                return directory
        elif not waits and (_is_closed_in_the_end(run, closer) or _sole_owner(directory)):
            return directory
    return None


def _is_closed_in_the_end(run: Run, manager: Obj) -> bool:
    with run.timeline.at(run.ended):
        return Slot.CLOSED in manager.slots


def _sole_owner(directory: Obj) -> Frame | None:
    """The call of a function that keeps it in a local variable, and takes only its `name`."""
    making = directory.made_by
    if making is None or making.frame.function is None or making.frame.has_yielded:
        return None
    file, function = making.site.file, making.frame.function.node
    assignment = file.parent(making.site.node)
    if not isinstance(assignment, cst.Assign) or len(assignment.targets) != 1:
        return None
    variable = assignment.targets[0].target
    if not isinstance(variable, cst.Name):
        return None
    for node in walk(function.body):
        if isinstance(node, cst.Name) and node.value == variable.value and node is not variable:
            is_own = file.enclosing(node, type(function)) is function
            if not is_own or not isinstance(file.parent(node), cst.Attribute):
                return None
    return making.frame
