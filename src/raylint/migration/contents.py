"""An old checkpoint held its dict. A new one points to a copy, which some uses can tell apart."""

from __future__ import annotations

import re

import libcst as cst

from raylint.analysis.trace.provenance import held_by, reachable
from raylint.migration import examples
from raylint.migration.evidence import is_checkpoint, origins_of
from raylint.migration.job import OldJob, argument_of
from raylint.migration.source import Source
from raylint.source.tree import walk

_PICKLING = re.compile(r"(?:(?:\w+\.)*(?:cloud)?pickle|dill|joblib)\.dumps?|torch\.save")
_CHANGING = ("update", "pop", "setdefault", "clear", "append", "extend")


def check_pickling(job: OldJob) -> None:
    for call in (call for run in job.evidence.runs for call in run.calls()):
        if _PICKLING.fullmatch(call.name):
            held = reachable(call.args.positional[:1], held_by)
            if any(is_checkpoint(origin) for each in held for origin in origins_of(each)):
                reason = "a pickled checkpoint now holds its folder's path, and not its contents"
                job.block(job.source_of(call.site), call.site.node, reason, examples.PICKLED)


def check_late_changes(job: OldJob, source: Source, from_dict: cst.CSTNode) -> None:
    """Looks between `checkpoint = Checkpoint.from_dict(state)` and the checkpoint's next use."""
    file, call = source.file, source.names.call_of(from_dict)
    given = argument_of(call, "data", 0) if call is not None else None
    assignment = file.parent(call) if call is not None else None
    if given is None or not isinstance(assignment, cst.Assign):
        return
    state, checkpoint = source.source(given.value), source.source(assignment.targets[0].target)
    scope, end = file.enclosing(assignment, cst.FunctionDef), file.extent(assignment)[1]
    named = (e for e in walk(scope or file.module) if isinstance(e, cst.Name | cst.Attribute))
    later = (e for e in named if file.enclosing(e, cst.FunctionDef) is scope)
    change = None
    for node in sorted((e for e in later if file.extent(e)[0] >= end), key=file.extent):
        text, is_bound = source.source(node), isinstance(file.parent(node), cst.AssignTarget)
        if text == checkpoint and change is not None and not is_bound:
            reason = "a checkpoint now copies its dict when it is made, so it would miss this"
            job.block(source, change, reason, examples.LATE_CHANGE)
        if text == checkpoint or (text == state and is_bound and change is None):
            return
        if text == state and change is None and is_changed(source, node):
            change = node


def is_changed(source: Source, node: cst.CSTNode) -> bool:
    """Whether it, or something in it, is changed in place where it is written."""
    part, parent = node, source.file.parent(node)
    while isinstance(parent, cst.Subscript) and parent.value is part:
        part, parent = parent, source.file.parent(parent)
    if isinstance(parent, cst.Attribute):
        call = source.names.call_of(parent)
        is_dropped = call is not None and isinstance(source.file.parent(call), cst.Expr)
        return is_dropped and parent.attr.value in _CHANGING
    is_target = isinstance(parent, cst.AssignTarget | cst.AugAssign | cst.Del)
    return is_target and part is not node and getattr(parent, "target", None) is part
