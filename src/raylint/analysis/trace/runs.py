"""Jobs, and the runs of their drivers, workers and trials."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from raylint.analysis.trace.gaps import Gap, Unseen, Why
from raylint.analysis.trace.logic import FALSE, LANES, TRUE, Formula, Logic, TooComplex
from raylint.analysis.trace.steps import Arguments, Call, Execution, Frame, Step, Write
from raylint.analysis.trace.surroundings import Surroundings
from raylint.analysis.trace.timeline import END_OF_TIME, Timeline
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
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.ray import TUNER
from raylint.knowledge.versions import Target
from raylint.project.clusters import Cluster
from raylint.project.manifests import Command
from raylint.source.parsing import ParsedFile, Site

Answer = TypeVar("Answer")
Key = ParamSpec("Key")
AnyStep = TypeVar("AnyStep", bound=Step)


class Side(enum.Flag):
    DRIVER = enum.auto()
    WORKER = enum.auto()
    TRAINABLE = enum.auto()
    """A Tune trial, which is also the driver of any job that it builds."""
    ANY = DRIVER | WORKER | TRAINABLE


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
    trial_resources: Value | None = None
    """What each trial reserves; None if it certainly has Tune's default of one CPU."""
    captures: list[Capture] = field(default_factory=list)
    devices: dict[Value, Device] = field(default_factory=dict)
    """Where the captured tensors and modules lie at the launch."""
    run: Run | None = None
    """The worker's run, or the trial's. It has no steps if the function is not known."""
    tuned_by: Job | None = None
    given_config: Value | None = None
    """The config as its function receives it, if it does."""
    saved_folder: Value | None = None
    """What a `Trainable` class is given to save into, if that folder is all of its checkpoint."""
    has_other_datasets: bool = False
    """True if Tune may give it datasets that its arguments do not show."""
    calls_on_import: list[Call] = field(default_factory=list)
    """Those of the worker API that the driver cannot avoid as it imports the project's modules."""
    commands: Callable[[], list[Command]] = list
    """Gives the manifests' commands that run it. They are looked for only when a rule asks."""
    surroundings: Surroundings = field(default_factory=Surroundings)
    time: int = field(default_factory=next_serial)
    """When it is launched."""

    @property
    def clusters(self) -> list[Cluster | None]:
        """That of each manifest that runs it; None for one that does not describe its cluster."""
        return [cluster for command in self.commands() for cluster in command.clusters]

    @property
    def site(self) -> Site | None:
        return self.trainer.site if self.trainer is not None else None

    @property
    def has_several_workers(self) -> bool:
        return self.several != FALSE and not self.is_tuning

    @property
    def is_torchs(self) -> bool:
        """Whether a `TorchTrainer` runs it, which gives its workers a process group."""
        return self.call is not None and self.call.name.startswith("ray.train.TorchTrainer")

    @property
    def has_its_own_loop(self) -> bool:
        """Whether it is a legacy trainer's, whose function only builds what Ray then trains."""
        return self.call is not None and self.call.name.startswith(tuple(KNOWN.own_loop_trainers))

    @property
    def config_name(self) -> str:
        """The argument that gives it its config."""
        if not self.is_tuning:
            return "train_loop_config"
        return "param_space" if self.call is not None and self.call.name == TUNER else "config"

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


@dataclass(eq=False, slots=True, repr=False)
class Transform(Step):
    """Ray Data is given a function or class of the project's, to call on each row or batch."""

    call: Call
    function: Value
    item: Unknown
    """The row or batch, which is the first of `args`."""
    args: Arguments
    constructor_args: Arguments
    run: Run | None = None
    """It is no rank of a job, so it is on the driver's side, though on copies of its objects."""


@dataclass(eq=False, repr=False)
class Run:
    """One side's execution from one starting point."""

    side: Side
    logic: Logic
    timeline: Timeline
    job: Job | None = None
    """The job whose worker or trial this is."""
    base: Formula = TRUE
    """What holds throughout: the condition under which the driver launches the job."""
    steps: list[Step] = field(default_factory=list)
    executions: list[Execution] = field(default_factory=list)
    """In the order in which they end."""
    changes: list[Write] = field(default_factory=list)
    """For a driver: what it changes, apart from the variables of the function that it is in."""
    jobs: list[Job] = field(default_factory=list)
    """The jobs that it builds."""
    transforms: list[Transform] = field(default_factory=list)
    """Those among its steps. They are run once it has ended, so that its jobs come first."""
    transform: Transform | None = None
    """The step whose function this is a run of."""
    frames: list[Frame] = field(default_factory=list)
    result: Value = MISSING
    escaped: set[Value] = field(default_factory=set)
    """What was handed to code that is neither the project's nor known."""
    given_away: set[Value] = field(default_factory=set)
    """Those that were handed over themselves, apart from the arguments of a nameless callee."""
    gaps: dict[Gap, None] = field(default_factory=dict)
    """In order, each once."""
    unseen: Unseen = field(default_factory=Unseen)
    failures: list[Formula] = field(default_factory=list)
    """The paths on which only some ranks raise."""
    root: Function | None = None
    """The function that was run for want of a caller; its findings fall if a caller turns up."""
    reached: dict[Function, Side] = field(default_factory=dict)
    """For a run that no job launched: the functions that it and its jobs lead to, and where."""
    importer: Run | None = None
    """For the top level of a module: the run that needed it."""
    depth: int = 0
    """How many jobs it is inside."""
    serial: int = field(default_factory=next_serial)
    ended: int = END_OF_TIME
    """The last time before a worker's changes to the driver's objects are taken back."""
    answers: dict[object, Any] = field(default_factory=dict)
    _by_kind: dict[type, list[Any]] = field(default_factory=dict)
    _last_sorted: Step | None = None

    def steps_of(self, kind: type[AnyStep]) -> Sequence[AnyStep]:
        """Those of exactly this kind, in order."""
        last = self.steps[-1] if self.steps else None
        if last is not self._last_sorted:
            self._by_kind, self._last_sorted = {}, last
        if kind not in self._by_kind:
            self._by_kind[kind] = [step for step in self.steps if type(step) is kind]
        return self._by_kind[kind]

    def calls(self, *names: str) -> list[Call]:
        """Its calls of these outside names, in order; all of its calls if none is given."""
        calls = self.steps_of(Call)
        return [call for call in calls if call.name in names] if names else list(calls)

    def always_reaches(self, step: Step) -> bool:
        return self.logic.implies(self.base, step.path)

    def at(self, moment: Step | Job) -> AbstractContextManager[None]:
        """Within it every object is as it was at the step, or at the job's launch."""
        return self.timeline.at(moment.time)

    def replay(self, steps: Iterable[AnyStep]) -> Iterator[AnyStep]:
        """Gives each step with every object as it was then. Leave it early only within `at`."""
        before = self.timeline.now
        for step in steps:
            self.timeline.go_to(step.time)
            yield step
        self.timeline.go_to(before)

    def attempt(self, question: Callable[[], Answer], site: Site, subject: str) -> Answer | None:
        """The exact answer, on a budget of its own. Past that it is None, and there is a gap."""
        try:
            with self.logic.exactly():
                return question()
        except TooComplex:
            reason = f"the conditions are too complex to {subject}"
            self.gaps[Gap(site, Why.CONDITION_BUDGET, reason)] = None
            return None

    @property
    def serves_a_job(self) -> bool:
        """Whether it is the worker or trial of a job that was found, or has built one."""
        if self.importer is not None:
            return self.importer.serves_a_job
        return bool(self.jobs) or (self.job is not None and self.job.call is not None)

    @property
    def is_cut_short(self) -> bool:
        """Whether some of what it leads to was not run for want of budget."""
        return any(gap.why in (Why.CALL_BUDGET, Why.TOO_DEEP) for gap in self.gaps)


def once_per_run(question: Callable[[Run], Answer]) -> Callable[[Run], Answer]:
    """For a question that several rules ask. It sees the objects as they are at the run's end."""

    @wraps(question)
    def remembered(run: Run) -> Answer:
        if question not in run.answers:
            with run.timeline.at(run.ended), run.logic.exactly():
                run.answers[question] = question(run)
        answer: Answer = run.answers[question]
        return answer

    return remembered


def index_of_run(
    build: Callable[Concatenate[Run, Key], Answer],
) -> Callable[Concatenate[Run, Key], Answer]:
    """As `once_per_run`, for what looks at no object, so that the timeline can stay where it is."""

    @wraps(build)
    def remembered(run: Run, /, *args: Key.args, **keywords: Key.kwargs) -> Answer:
        if (key := (build, args, *keywords.items())) not in run.answers:
            run.answers[key] = build(run, *args, **keywords)
        answer: Answer = run.answers[key]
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
    files: tuple[ParsedFile, ...] = ()
    """This file, and each of the project's modules that was loaded for it."""

    def all_runs(self) -> list[Run]:
        return [run for start in self.runs for run in with_jobs(start)]


def with_jobs(run: Run) -> Iterator[Run]:
    """The run, and the runs of the jobs that it launches and of what it gives to Ray Data."""
    pending = [run]
    while pending:
        yield (run := pending.pop())
        if run.jobs or run.transforms:
            inner = (*(job.run for job in run.jobs), *(each.run for each in run.transforms))
            pending += filter(None, reversed(inner))
