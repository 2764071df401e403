"""What a rule is: a libcst visitor that is walked over the trace, and asks it questions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar, NamedTuple

import libcst as cst

from raylint.analysis.queries.visits import calls_at, value_at
from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.defaults import stated_places
from raylint.analysis.trace.runs import Job, Program, Run, Side, Transform
from raylint.analysis.trace.steps import Call, Field, Iteration, Read, Report, Step, Sync
from raylint.analysis.trace.values import Unknown, Value
from raylint.findings import Fix, Span
from raylint.fixing.editor import Editor
from raylint.knowledge.versions import Target
from raylint.source.parsing import Site

Fixer = Callable[[Editor], Fix]
"""Builds a fix in the finding's file, or raises CannotFix."""

Cause = tuple[Site | Span | None, str]
"""A second place with its label. One with no place is left out."""

STEP_HOOKS: dict[type[Step], str] = {
    Call: "on_call",
    Report: "on_report",
    Sync: "on_sync",
    Read: "on_read",
    Iteration: "on_iteration",
    Field: "on_field",
    Transform: "on_transform",
}
_RUNNING_NODES = (cst.BaseStatement, cst.BaseSmallStatement, cst.BaseExpression)


class RuleFinding(NamedTuple):
    """What `Rule.report` was given, and when."""

    code: str
    site: Site
    message: str
    causes: tuple[Cause, ...]
    fixer: Fixer | None
    root_cause: Hashable
    target: Target | None
    """Set if the finding would not exist on every Ray version."""
    unless_nearby: str
    time: int


@dataclass
class RuleOutput:
    findings: list[RuleFinding] = field(default_factory=list)
    unfixable: list[tuple[str, Site]] = field(default_factory=list)
    """By code: the places that must stay as they are for this run."""


class BaseRule(cst.CSTVisitor):
    """What the two kinds of rule share. A method that could never be called is a TypeError."""

    code: ClassVar[str]
    hooks: ClassVar[frozenset[str]]
    """The `visit_*`, `leave_*` and `on_*` methods that it defines or inherits from a rule."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = (kind for kind in cls.__mro__ if kind.__module__ != __name__)
        names = {n for kind in own if kind not in cst.CSTVisitor.__mro__ for n in vars(kind)}
        cls.hooks = frozenset(n for n in names if n.startswith(("visit_", "leave_", "on_")))
        for name in sorted(names):
            if name in cls.hooks or name.startswith("check_"):
                cls._validate(name)

    @classmethod
    def _validate(cls, name: str) -> None:
        raise NotImplementedError

    def __init__(self, program: Program, run: Run, output: RuleOutput) -> None:
        super().__init__()
        self.program = program
        self.run = run
        self._output = output

    def applies(self) -> bool:
        """Whether this run, or file, is worth visiting."""
        return True

    def report(
        self,
        site: Site,
        message: str,
        *,
        causes: Iterable[Cause] = (),
        fix: Fixer | None = None,
        root_cause: Hashable = None,
        only_on: Target | None = None,
        unless_nearby: str = "",
        rests_on: Iterable[Value | None] = (),
    ) -> None:
        """`message` says what will happen and, after "; ", what to do.

        Of findings with the same `root_cause`, or at the same place, only the outranking rule's is
        kept. Give `only_on` if another Ray version would not have the finding: when that target
        is only assumed, the message says so and the fix is unsafe. The finding is dropped if
        another file that may be loaded with this one matches the expression `unless_nearby`.
        `fix` is called only if a fix is wanted, with the objects as they are now.

        The defaults that went into the values in `rests_on` become causes, and the fix unsafe.
        """
        if defaults := defaults_behind(*rests_on):
            causes = [*causes, *defaults]
            fix = fix and partial(_unsafely, fix)
        details = (fix, root_cause, only_on, unless_nearby, self.run.timeline.now)
        self._output.findings.append(RuleFinding(self.code, site, message, tuple(causes), *details))

    def leave_alone(self, site: Site) -> None:
        """The code here is right for this run, so another job's finding here gets no fix."""
        self._output.unfixable.append((self.code, site))


def defaults_behind(*values: Value | None) -> list[Cause]:
    places = dict(each for value in values for each in stated_places(value))
    return [
        (place, "this command decides it" if is_given else "the default is set here")
        for place, is_given in places.items()
    ]


def _unsafely(fixer: Fixer, editor: Editor) -> Fix:
    return fixer(editor)._replace(applicability="unsafe")


def visited_type(method: str) -> type[cst.CSTNode] | None:
    """`cst.Call` for `visit_Call` and `leave_Call`; None unless that is a node that can run."""
    verb, _, name = method.partition("_")
    kind = getattr(cst, name, None) if verb in ("visit", "leave") else None
    is_node = isinstance(kind, type) and hasattr(cst.CSTVisitor, method)
    if kind is None or not is_node or issubclass(kind, cst.BaseElement):
        return None
    return kind if issubclass(kind, _RUNNING_NODES) else None


class Rule(BaseRule):
    """A rule about what runs. One is made for each run of the `sides` that it is about.

    Its `visit_*` and `leave_*` methods are called around each statement and expression, and its
    `on_*` methods for each step, in the order in which the code would run. So they see a helper
    once for each call and never see a dead branch. Every object is as it was at that moment.
    """

    sides: ClassVar[Side] = Side.WORKER
    covers_unknown_jobs: ClassVar[bool] = False
    step: Step
    """What is being visited."""

    @classmethod
    def _validate(cls, name: str) -> None:
        is_ours = name in STEP_HOOKS.values() or name in ("check_job", "check_launch")
        if not is_ours and visited_type(name) is None:
            raise TypeError(
                f"{cls.__name__}.{name} would never be called: a Rule visits the statements and "
                f"expressions that run, and has {', '.join(STEP_HOOKS.values())}, check_job and "
                "check_launch"
            )

    def on_call(self, call: Call) -> None:
        """Any call is made, also one that no code spells out, as of a property or a hook."""

    def on_report(self, report: Report) -> None:
        """Metrics are reported to Ray."""

    def on_sync(self, sync: Sync) -> None:
        """The ranks must meet."""

    def on_read(self, read: Read) -> None:
        """An attribute is read from a module or an outside object."""

    def on_iteration(self, iteration: Iteration) -> None:
        """A pass over a loader or a dataset shard begins."""

    def on_field(self, field: Field) -> None:
        """A dataclass gets a field with a default."""

    def on_transform(self, transform: Transform) -> None:
        """Ray Data is given a function. That has a run of its own, which can be looked into."""

    def check_job(self) -> None:
        """A worker's or trial's run has ended."""

    def check_launch(self, job: Job) -> None:
        """The run launches a job. That job's own run is complete, and can be looked into."""

    @property
    def job(self) -> Job:
        """The job whose worker or trial is being visited."""
        if self.run.job is None:
            raise AssertionError(f"{self.code} asked for the job of a driver")
        return self.run.job

    @property
    def target(self) -> Target:
        job = self.run.job or next(iter(self.run.jobs), None)
        return job.target if job is not None else self.program.target

    def calls(self, *names: str) -> list[Call]:
        """What the visited node calls this time: of these outside names, if any is given.

        There are several if its callee is one of several.
        """
        return [call for call in calls_at(self.run, self.step) if not names or call.name in names]

    def value(self, node: cst.CSTNode) -> Value:
        """What an expression of the present function gave this time, or else the last time."""
        return value_at(self.run, self.step, node) or Unknown()


class FileRule(BaseRule):
    """A rule about the text of an entry file. It visits every node, whether or not that runs."""

    def __init__(self, program: Program, names: FileNames, output: RuleOutput) -> None:
        super().__init__(program, program.runs[0], output)
        self.names = names

    @classmethod
    def _validate(cls, name: str) -> None:
        if name != "check_file" and not hasattr(cst.CSTVisitor, name):
            raise TypeError(
                f"{cls.__name__}.{name} would never be called: a FileRule has the methods of a "
                "libcst visitor, and check_file"
            )

    def site(self, node: cst.CSTNode) -> Site:
        return Site(self.program.file, node)

    def check_file(self) -> None:
        """Called after the visits."""
