"""Walks rules over a trace, or over a file."""

from __future__ import annotations

import importlib
from functools import cache, partial
from operator import itemgetter

import libcst as cst

from raylint.analysis.queries.visits import visits, when_ready
from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.runs import Program, Run
from raylint.analysis.trace.steps import Step, Visit
from raylint.rules.base import STEP_HOOKS, BaseRule, FileRule, Rule, RuleOutput, visited_type
from raylint.rules.catalog import catalog
from raylint.source.parsing import Site

_ENTERING = "visit"


@cache
def rule_classes(code: str) -> list[type[BaseRule]]:
    module = importlib.import_module(catalog()[code].module)
    return [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        # First, since Python 3.10 takes an alias such as `tuple[int]` for a type.
        and value.__module__ == module.__name__
        and issubclass(value, BaseRule)
    ]


def visit_run(kind: type[Rule], program: Program, run: Run, output: RuleOutput) -> None:
    is_unknown_job = run.job is not None and run.job.call is None
    if run.side not in kind.sides or (is_unknown_job and not kind.covers_unknown_jobs):
        return
    rule, subject = kind(program, run, output), f"check {kind.code}"

    def whole_run() -> bool:
        run.timeline.go_to(run.ended)
        if not rule.applies():
            return False
        _walk_trace(rule)
        if run.job is not None:
            run.timeline.go_to(run.ended)
            rule.check_job()
        return True

    if run.attempt(whole_run, _place_of(program, run), subject) is False:
        return
    for job in run.jobs if kind.check_launch is not Rule.check_launch else ():
        run.timeline.go_to(job.time)
        run.attempt(partial(rule.check_launch, job), job.site or _place_of(program, run), subject)


def _place_of(program: Program, run: Run) -> Site:
    job = run.job or next(iter(run.jobs), None)
    site = (job and job.site) or (run.root and run.root.site)
    return site or Site(program.file, program.file.module)


def _walk_trace(rule: Rule) -> None:
    """As in libcst, a `visit_*` method that returns False keeps the rule out of that node."""
    run, resumes = rule.run, 0
    for time, name, step in _events(rule):
        if time < resumes:
            continue
        rule.step = step
        if type(step) is not Visit:
            run.timeline.go_to(time)
            getattr(rule, name)(step)
            continue
        is_entering = name.startswith(_ENTERING)
        run.timeline.go_to(when_ready(run, step) if is_entering else time)
        if getattr(rule, name)(step.site.node) is False and is_entering:
            resumes = step.end


def _events(rule: Rule) -> list[tuple[int, str, Step]]:
    events: list[tuple[int, str, Step]] = []
    of_steps, of_nodes = _hooks(type(rule))
    for kind, name in of_steps:
        events += ((step.time, name, step) for step in rule.run.steps_of(kind))
    for visited, name in of_nodes:
        is_entering = name.startswith(_ENTERING)
        events += ((e.time if is_entering else e.end, name, e) for e in visits(rule.run, visited))
    return sorted(events, key=itemgetter(0))


@cache
def _hooks(rule: type[Rule]) -> tuple[list[tuple[type[Step], str]], list[tuple[type, str]]]:
    """Each kind of step, and each kind of node, with a method that the rule has for it."""
    return (
        [(kind, name) for kind, name in STEP_HOOKS.items() if name in rule.hooks],
        [(kind, name) for name in sorted(rule.hooks) if (kind := visited_type(name))],
    )


def visit_file(
    kind: type[FileRule], program: Program, names: FileNames, output: RuleOutput
) -> None:
    rule = kind(program, names, output)
    if not rule.applies():
        return
    kinds = {visited_type(name) if name.startswith(_ENTERING) else None for name in kind.hooks}
    if None in kinds:
        program.file.module.visit(rule)
    elif kinds:
        _walk_text(rule, [node for node in program.file.nodes if type(node) in kinds])
    rule.check_file()


def _walk_text(rule: FileRule, nodes: list[cst.CSTNode]) -> None:
    """What libcst's own walk would do, without its cost of rebuilding every node."""
    closed: set[cst.CSTNode] = set()
    for node in nodes:
        is_open = not closed or closed.isdisjoint(rule.program.file.ancestors(node))
        if is_open and not rule.on_visit(node):
            closed.add(node)
