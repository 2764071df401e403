"""The tests that stand before a step, and whether it is certain to happen."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import libcst as cst

from raylint.analysis.trace.logic import TRUE, Formula
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Step
from raylint.analysis.trace.values import Choice, Value, fixed
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name, walk

_TESTING_FUNCTIONS = ("bool", "isinstance", "hasattr")


def is_unavoidable(run: Run, step: Step, after: Step | None = None, given: Formula = TRUE) -> bool:
    """Whether rank 0 or rank 1 comes to the step, whatever the settings and the data are.

    With `after`, whether it does so once it has come to that step; with `given`, where that holds.
    """
    logic = run.logic
    premise = logic.both(after.path if after is not None else run.base, given)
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
        for test, holds in tests_around(each.site):
            outcome = each.frame.values.get(test)
            if holds and _is_about_remainder(test) and type(outcome) is Choice:
                yield from (gate for gate, option in outcome.options if fixed(option) is True)


def _is_about_remainder(test: cst.CSTNode) -> bool:
    left = test.left if isinstance(test, cst.Comparison) else None
    return isinstance(left, cst.BinaryOperation) and isinstance(left.operator, cst.Modulo)


def tests_around(site: Site) -> Iterator[tuple[cst.CSTNode, bool]]:
    """The tests and patterns that the node stands behind in its file, and whether each holds."""
    for child, parent in pairwise([site.node, *site.file.ancestors(site.node)]):
        if isinstance(parent, cst.If | cst.IfExp | cst.While) and child is not parent.test:
            yield parent.test, child is parent.body
        elif isinstance(parent, cst.MatchCase) and child is parent.body:
            yield parent.pattern, True


def values_tested_around(step: Step) -> list[Value]:
    """What each part of those tests was."""
    nodes = (node for test, _ in tests_around(step.site) for node in walk(test))
    return [step.frame.values[node] for node in nodes if node in step.frame.values]


def is_tested(site: Site) -> bool:
    """Whether the expression's truth, type or being None is asked for."""
    file, node = site
    parent = file.parent(node)
    if isinstance(parent, cst.NamedExpr):
        return is_tested(site.at(parent))
    if isinstance(parent, cst.BooleanOperation):
        return parent.left is node or is_tested(site.at(parent))
    if isinstance(parent, cst.Arg):
        return dotted_name(getattr(file.parent(parent), "func", None)) in _TESTING_FUNCTIONS
    comparison = file.parent(parent) if isinstance(parent, cst.ComparisonTarget) else parent
    if isinstance(comparison, cst.Comparison):
        sides = (comparison.left, *(each.comparator for each in comparison.comparisons))
        return "None" in map(dotted_name, sides)
    return isinstance(parent, cst.UnaryOperation) or getattr(parent, "test", None) is node


def is_demanded(site: Site, outcome: bool = False) -> bool:
    """Whether an `assert` or a `raise` follows at once if the expression is None.

    `outcome` is the truth that the expression then has.
    """
    file, node = site
    parent = file.parent(node)
    if isinstance(parent, cst.NamedExpr):
        return is_demanded(site.at(parent), outcome)
    if isinstance(parent, cst.UnaryOperation) and isinstance(parent.operator, cst.Not):
        return is_demanded(site.at(parent), not outcome)
    if isinstance(parent, cst.BooleanOperation):
        decides = isinstance(parent.operator, cst.Or) == outcome
        return decides and is_demanded(site.at(parent), outcome)
    if isinstance(parent, cst.Comparison) and len(parent.comparisons) == 1:
        (target,) = parent.comparisons
        holds = isinstance(target.operator, cst.Is | cst.Equal)
        return dotted_name(target.comparator) == "None" and is_demanded(site.at(parent), holds)
    if isinstance(parent, cst.If):
        arm = parent if outcome else parent.orelse
        return (outcome or isinstance(arm, cst.Else)) and _only_raises(arm)
    return isinstance(parent, cst.Assert) and parent.test is node and not outcome


def _only_raises(arm: cst.If | cst.Else | None) -> bool:
    """It may log first."""
    lines = arm.body.body if arm is not None else ()
    steps = [s for e in lines for s in (e.body if isinstance(e, cst.SimpleStatementLine) else [e])]
    is_straight = all(isinstance(each, cst.Expr | cst.Assign) for each in steps[:-1])
    return is_straight and any(isinstance(each, cst.Raise) for each in steps[-1:])
