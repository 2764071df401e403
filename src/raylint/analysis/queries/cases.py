"""What a value can be at a step, option by option."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import filterfalse

import libcst as cst

from raylint.analysis.trace.logic import FALSE, Formula
from raylint.analysis.trace.provenance import inputs_of, reachable
from raylint.analysis.trace.runs import Run, index_of_run
from raylint.analysis.trace.steps import Frame
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import MISSING, Choice, Unknown, Value


def cases_of(run: Run, value: Value | None, path: Formula) -> list[tuple[Formula, Value]]:
    """Each thing that the value can be on a path, with the part of the path on which it is."""
    if type(value) is not Choice:
        return [] if value is None or value is MISSING or path == FALSE else [(path, value)]
    cases = ((run.logic.both(gate, path), option) for gate, option in value.options)
    return [(gate, option) for gate, option in cases if gate != FALSE and option is not MISSING]


def alternatives(run: Run, value: Value | None, path: Formula) -> list[Value]:
    """The options, including those that a loop has merged into one unknown value."""

    def options(whole: Value | None) -> list[Value]:
        return [option for _, option in cases_of(run, whole, path)]

    def merged(option: Value) -> list[Value]:
        return options(inputs_of(option)[0]) if _is_merged(option) else []

    return list(filterfalse(_is_merged, reachable(options(value), merged)))


def _is_merged(value: Value) -> bool:
    return type(value) is Unknown and value.how is How.MERGED


@index_of_run
def _frames(run: Run) -> list[Frame]:
    return list(dict.fromkeys([*(step.frame for step in run.steps), *run.frames]))


def evaluations(run: Run) -> Iterator[tuple[Frame, cst.CSTNode, Value]]:
    """Every expression that the run evaluated, with what it last was in each call."""
    for frame in _frames(run):
        for node, value in frame.values.items():
            yield frame, node, value
