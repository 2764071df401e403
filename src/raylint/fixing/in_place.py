"""Where a tensor is changed in place, which a copy or a number taken from it would miss."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.cases import alternatives, evaluations
from raylint.analysis.trace.logic import TRUE
from raylint.analysis.trace.provenance import reachable
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Operation
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Unknown, Value, exact_items
from raylint.knowledge.libraries.torch import TORCH_COLLECTIVES
from raylint.knowledge.library import words
from raylint.source.parsing import Site

_SHARING = words(
    "data T mT detach view view_as reshape flatten squeeze unsqueeze transpose t permute narrow "
    "select expand contiguous float double half to cuda cpu numpy"
)
"""The attributes and methods that may give the same memory again."""


def outputs_of(call: Call) -> list[Value]:
    """The arguments that a torch function or method changes."""
    given = [call.args.keywords.get("out")]
    is_marked = (call.method or call.name).endswith("_") and not call.name.endswith("__")
    if is_marked or call.name in TORCH_COLLECTIVES:
        given.append(call.receiver or call.args.first)
    if call.name.endswith(("batch_norm", "instance_norm")):
        given += [call.args.get("running_mean", 1), call.args.get("running_var", 2)]
    return [item for each in given if each for item in exact_items(each) or [each]]


def writes_to(run: Run, tensor: Value) -> Iterator[Site]:
    """Also through a view of it, or through what it is a view of."""
    memory = _memory(run, tensor)
    return (site for site, value in _writes(run) if not memory.isdisjoint(_memory(run, value)))


def _writes(run: Run) -> Iterator[tuple[Site, Value]]:
    for step in run.steps:
        if type(step) is Call:
            yield from ((step.site, each) for each in outputs_of(step))
        elif type(step) is Operation and isinstance(step.site.node, cst.AugAssign):
            yield step.site, step.operands[0]
    for frame, node, value in evaluations(run):
        file = frame.scope.file
        part = file.parent(node) if type(value) is Unknown else None
        if not isinstance(part, cst.Subscript | cst.Attribute) or part.value is not node:
            continue
        if getattr(file.parent(part), "target", None) is part:
            yield Site(file, node), value


def _memory(run: Run, value: Value) -> set[Value]:
    def viewed(each: Value) -> list[Value]:
        if type(each) is not Unknown:
            return []
        call = each.made_by
        if call is not None:
            return alternatives(run, call.receiver, TRUE) if call.method in _SHARING else []
        is_view = each.how is How.SUBSCRIPT or each.name in _SHARING
        return alternatives(run, each.inputs[0], TRUE) if is_view and each.inputs else []

    sharing = reachable(alternatives(run, value, TRUE), viewed)
    return {each for each in sharing if type(each) is Unknown}
