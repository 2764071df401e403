"""What a rule is: a libcst visitor that is walked over the trace, and asks it questions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.runs import Job, Program, Run, Side
from raylint.analysis.trace.steps import Call, Step
from raylint.analysis.trace.values import Unknown, Value
from raylint.findings import Fix, Span
from raylint.fixing.editor import Editor
from raylint.knowledge.versions import Target
from raylint.source.parsing import Site

Fixer = Callable[[Editor], Fix]
"""Builds a fix in the finding's file, or raises CannotFix."""

Cause = tuple[Site | Span | None, str]
"""A second place with its label. One with no place is left out."""


class Draft(NamedTuple):
    code: str
    site: Site
    message: str
    causes: tuple[Cause, ...]
    fixer: Fixer | None
    mistake: Hashable
    target: Target | None
    """Set if the finding would not exist on every Ray version."""
    unless_nearby: str = ""


@dataclass
class Verdicts:
    drafts: list[Draft] = field(default_factory=list)
    vetoes: list[tuple[str, Site]] = field(default_factory=list)


class Rule(cst.CSTVisitor):
    """A rule is made anew for each run of the `sides` that it is about.

    Its `visit_*` methods are called for the node of each step, in the order in which the code
    would run, so they see a helper once per call and never see a dead branch. `self.step` is the
    step, and `self.value(node)` says what any expression of the present function is.
    """

    code: ClassVar[str]
    sides: ClassVar[Side] = Side.WORKER
    covers_unknown_jobs: ClassVar[bool] = False
    step: Step

    def __init__(self, program: Program, run: Run, verdicts: Verdicts) -> None:
        super().__init__()
        self.program = program
        self.run = run
        self._verdicts = verdicts

    def applies(self) -> bool:
        """Whether this run is worth visiting."""
        return True

    def check_job(self) -> None:
        """Called after the visits to a worker's or trial's run, for what concerns the whole job."""

    def check_launch(self, job: Job) -> None:
        """Called after the visits to a run, for each job that it builds."""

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

    def call_of(self, *names: str) -> Call | None:
        """The present step, if it is a call of one of these outside names."""
        return self.step if type(self.step) is Call and self.step.name in names else None

    def value(self, node: cst.CSTNode) -> Value:
        return self.step.frame.values.get(node) or Unknown()

    def report(
        self,
        site: Site,
        message: str,
        *,
        causes: Iterable[Cause] = (),
        fix: Fixer | None = None,
        mistake: Hashable = None,
        only_on: Target | None = None,
        unless_nearby: str = "",
    ) -> None:
        """`message` says what will happen and, after "; ", what to do.

        Of findings with the same `mistake`, or at the same place, only the outranking rule's is
        kept. Give `only_on` if another Ray version would not have the finding: when that target
        is only assumed, the message says so and the fix is unsafe. The finding is dropped if
        another file that may be loaded with this one matches the expression `unless_nearby`.
        """
        self._verdicts.drafts.append(
            Draft(self.code, site, message, tuple(causes), fix, mistake, only_on, unless_nearby)
        )

    def leave_alone(self, site: Site) -> None:
        """The code here is right for this run, so another job's finding here gets no fix."""
        self._verdicts.vetoes.append((self.code, site))


class FileRule(Rule):
    """A rule about the text of an entry file. It visits every node, whether or not that runs."""

    def __init__(self, program: Program, names: FileNames, verdicts: Verdicts) -> None:
        super().__init__(program, program.runs[0], verdicts)
        self.names = names

    def site(self, node: cst.CSTNode) -> Site:
        return Site(self.program.file, node)

    def check_file(self) -> None:
        """Called after the visits."""
