"""Runs the rules: all of them from one walk over each trace, and one over the file."""

from __future__ import annotations

import importlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.runs import Program, Run
from raylint.rules.base import FileRule, Rule, Verdicts
from raylint.rules.catalog import catalog

Visits = dict[str, list[tuple[Rule, Callable[[cst.CSTNode], object]]]]


@cache
def _rule_classes() -> list[type[Rule]]:
    modules = (importlib.import_module(rule.module) for rule in catalog().values())
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type)
        # First, since Python 3.10 takes an alias such as `tuple[int]` for a type.
        and value.__module__ == module.__name__
        and issubclass(value, Rule)
    ]


def _visits(rules: Sequence[Rule]) -> Visits:
    """Each rule's `visit_*` methods, by the name of the node type."""
    visits: Visits = defaultdict(list)
    for rule in rules:
        for name in vars(type(rule)):
            if name.startswith("visit_"):
                visits[name.removeprefix("visit_")].append((rule, getattr(rule, name)))
    return dict(visits)


def visit_run(program: Program, run: Run, verdicts: Verdicts) -> None:
    is_unknown_job = run.job is not None and run.job.call is None
    candidates = (
        kind(program, run, verdicts)
        for kind in _rule_classes()
        if run.side in kind.sides and not issubclass(kind, FileRule)
        if kind.covers_unknown_jobs or not is_unknown_job
    )
    rules = [rule for rule in candidates if rule.applies()]
    visits = _visits(rules)
    for step in run.steps:
        node = step.site.node
        for rule, visit in visits.get(type(node).__name__, ()):
            rule.step = step
            visit(node)
    for rule in rules:
        if run.job is not None:
            rule.check_job()
        for job in run.jobs:
            rule.check_launch(job)


def visit_file(program: Program, names: FileNames, verdicts: Verdicts) -> None:
    candidates = (
        kind(program, names, verdicts) for kind in _rule_classes() if issubclass(kind, FileRule)
    )
    rules = [rule for rule in candidates if rule.applies()]
    visits = _visits(rules)
    for node in program.file.nodes if visits else ():
        for _, visit in visits.get(type(node).__name__, ()):
            visit(node)
    for rule in rules:
        rule.check_file()
