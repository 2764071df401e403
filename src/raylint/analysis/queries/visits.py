"""What one running of a node computed and called."""

from __future__ import annotations

from collections import defaultdict

import libcst as cst

from raylint.analysis.trace.runs import Run, index_of_run
from raylint.analysis.trace.steps import Call, Execution, Frame, Step, Visit
from raylint.analysis.trace.values import Value
from raylint.source.parsing import Site

_HEADERS: dict[type, str] = {
    cst.If: "test",
    cst.While: "test",
    cst.For: "iter",
    cst.Match: "subject",
}


@index_of_run
def visits(run: Run, kind: type) -> list[Visit]:
    """Each running of a node of this kind."""
    return [
        Visit(Site(context.frame.scope.file, node), path, context, end, time=start)
        for node, path, context, start, end, _ in run.executions
        if type(node) is kind
    ]


@index_of_run
def _executions(run: Run) -> dict[cst.CSTNode, list[Execution]]:
    by_node = defaultdict(list)
    for each in run.executions:
        by_node[each.node].append(each)
    return by_node


@index_of_run
def _calls(run: Run) -> dict[tuple[Frame, cst.CSTNode], list[Call]]:
    by_place = defaultdict(list)
    for call in run.calls():
        by_place[call.frame, call.site.node].append(call)
    return by_place


def _end(step: Step) -> int:
    return step.end if type(step) is Visit else step.time


def calls_at(run: Run, step: Step) -> list[Call]:
    made = _calls(run).get((step.frame, step.site.node), ())
    return [call for call in made if step.time <= call.time <= _end(step)]


def _in_frame(run: Run, step: Step, node: cst.CSTNode) -> list[Execution]:
    return [each for each in _executions(run).get(node, ()) if each.context.frame is step.frame]


def value_at(run: Run, step: Step, node: cst.CSTNode) -> Value | None:
    begun = (each for each in reversed(_in_frame(run, step, node)) if each.start <= _end(step))
    return next((each.value for each in begun), None)


def when_ready(run: Run, visit: Visit) -> int:
    """The time at which the node has its operands: a call's arguments, or the test of an `if`."""
    node = visit.site.node
    if isinstance(node, cst.Call):
        return next((call.time for call in calls_at(run, visit)), visit.end)
    if not isinstance(node, cst.BaseCompoundStatement):
        return visit.end
    header = node.items[0].item if isinstance(node, cst.With) else None
    header = getattr(node, _HEADERS.get(type(node), ""), header)
    ends = (each.end for each in _in_frame(run, visit, header)) if header else ()
    return next((end for end in ends if visit.time < end < visit.end), visit.time)
