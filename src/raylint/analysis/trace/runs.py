"""Jobs, and the runs of their drivers, workers and trials."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, NamedTuple, TypeVar

from raylint.analysis.trace.logic import FALSE, LANES, TRUE, Formula, Logic
from raylint.analysis.trace.steps import Call, Frame, Step
from raylint.analysis.trace.values import (
    MISSING,
    Const,
    Device,
    Function,
    Unknown,
    Value,
    default_of,
    fixed,
    next_serial,
)
from raylint.knowledge.versions import Target
from raylint.source.parsing import ParsedFile, Site


class Side(enum.Flag):
    DRIVER = enum.auto()
    WORKER = enum.auto()
    TRAINABLE = enum.auto()
    """A Tune trial, which is also the driver of any job that it builds."""
    ANY = DRIVER | WORKER | TRAINABLE


class Gap(NamedTuple):
    """Something that the analysis could not follow."""

    site: Site
    reason: str


class Capture(NamedTuple):
    """A value that is pickled and sent to the workers."""

    value: Value
    route: str
    """How it first crosses: "captured" by the function, or in its "config" or "arguments"."""
    name: str
    use: Site | None
    """The expression that causes it to be sent, if there is one."""
    holders: tuple[Value, ...]
    """What it is sent inside, outermost first."""


@dataclass(eq=False, repr=False)
class Job:
    """One construction of a trainer, or of a Tuner; or, with no `call`, an unknown job."""

    call: Call | None
    target: Target
    function: Value | None = None
    trainer: Value | None = None
    """The trainer or Tuner object. For a project's subclass, `call` is its `super().__init__`."""
    path: Formula = TRUE
    """The condition under which it is built."""
    is_tuning: bool = False
    config: Value | None = None
    scaling: Value | None = None
    workers: Value = field(default_factory=Unknown)
    several: Formula = TRUE
    """The condition under which it has more than one worker."""
    use_gpu: Value = field(default_factory=Unknown)
    resources: Value | None = None
    captures: list[Capture] = field(default_factory=list)
    devices: dict[Value, Device] = field(default_factory=dict)
    """Where the captured tensors and modules lie at the launch."""
    run: Run | None = None
    """The worker's run, or the trial's. It has no steps if the function is not known."""
    tuned_by: Job | None = None

    @property
    def site(self) -> Site | None:
        return self.trainer.site if self.trainer is not None else None

    @property
    def has_several_workers(self) -> bool:
        return self.several != FALSE and not self.is_tuning

    def argument(self, name: str) -> Value | None:
        """A keyword argument of the trainer or Tuner; None only if it is certainly not given."""
        return self.call.args.get(name) if self.call is not None else Unknown()

    @property
    def sampled_world_size(self) -> int:
        """The world from which the lanes' ranks are taken: its own, as far as that is known."""
        count = fixed(default_of(self.workers))
        is_usable = type(count) is int and (count > 1 or self.worker_count is not None)
        return max(int(count), 1) if is_usable else LANES

    @property
    def worker_count(self) -> int | None:
        value = self.workers
        return value.value if type(value) is Const and type(value.value) is int else None


@dataclass(eq=False, repr=False)
class Run:
    """One side's execution from one starting point."""

    side: Side
    logic: Logic
    job: Job | None = None
    """The job whose worker or trial this is."""
    base: Formula = TRUE
    """What holds throughout: the condition under which the driver launches the job."""
    steps: list[Step] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    """The jobs that it builds."""
    frames: list[Frame] = field(default_factory=list)
    result: Value = MISSING
    escaped: set[Value] = field(default_factory=set)
    """What was handed to code that is neither the project's nor known."""
    gaps: list[Gap] = field(default_factory=list)
    is_cut_short: bool = False
    """True if a budget ran out, so that something may be missing from the steps."""
    failures: list[Formula] = field(default_factory=list)
    """The paths on which only some ranks raise."""
    root: Function | None = None
    """The function that was run for want of a caller; its findings fall if a caller turns up."""
    reached: dict[Function, Side] = field(default_factory=dict)
    """For a run that no job launched: the functions that it and its jobs lead to, and where."""
    depth: int = 0
    """How many jobs it is inside."""
    serial: int = field(default_factory=next_serial)
    answers: dict[object, Any] = field(default_factory=dict)

    def calls(self, *names: str) -> list[Call]:
        """Its calls of these outside names, in order; all of its calls if none is given."""
        steps = (step for step in self.steps if type(step) is Call)
        return [call for call in steps if not names or call.name in names]

    def always_reaches(self, step: Step) -> bool:
        return self.logic.implies(self.base, step.path)


Answer = TypeVar("Answer")


def once_per_run(question: Callable[[Run], Answer]) -> Callable[[Run], Answer]:
    """Keeps the answer with the run, for a question that several rules ask."""

    @wraps(question)
    def remembered(run: Run) -> Answer:
        if question not in run.answers:
            run.answers[question] = question(run)
        answer: Answer = run.answers[question]
        return answer

    return remembered


@dataclass
class Program:
    file: ParsedFile
    target: Target
    is_script: bool
    """True for a notebook, and for a file with a `__main__` guard or a job at its top level."""
    runs: list[Run]
    """The runs that were started here; those of their jobs hang from them."""

    def all_runs(self) -> list[Run]:
        return [run for start in self.runs for run in with_jobs(start)]


def with_jobs(run: Run) -> Iterator[Run]:
    """The run, and the runs of the jobs that it launches."""
    yield run
    for job in run.jobs:
        if job.run is not None:
            yield from with_jobs(job.run)
