"""Whether a step is certain to happen, and whether it comes before a job or after."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Step
from raylint.analysis.trace.values import Choice, fixed
from raylint.source.tree import walk


def is_unavoidable(run: Run, step: Step, after: Step | None = None) -> bool:
    """Whether rank 0 or rank 1 comes to the step, whatever the settings and the data are.

    With `after`, whether it does so once it has come to that step.
    """
    logic = run.logic
    premise = after.path if after is not None else run.base
    if logic.implies(premise, step.path):
        return True
    for test in _periodic_tests(step):
        premise = logic.both(premise, test)
    has_rank_1 = run.job is not None and run.job.has_several_workers
    paths = (logic.on_lane(step.path, lane) for lane in range(1 + has_rank_1))
    return logic.implies(premise, logic.any_of(paths))


def _periodic_tests(step: Step) -> Iterator[Formula]:
    """Those such as `epoch % 5 == 0` that hold at the step. A loop meets each sooner or later."""
    for each in step.stack() if step.context.loops else ():
        for node in each.site.file.ancestors(each.site.node):
            if not isinstance(node, cst.If) or not _is_about_remainder(node.test):
                continue
            outcome = each.frame.values.get(node.test)
            if type(outcome) is Choice and each.site.node in walk(node.body):
                yield from (gate for gate, option in outcome.options if fixed(option) is True)


def _is_about_remainder(test: cst.BaseExpression) -> bool:
    left = test.left if isinstance(test, cst.Comparison) else None
    return isinstance(left, cst.BinaryOperation) and isinstance(left.operator, cst.Modulo)
