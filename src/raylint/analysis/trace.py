"""What the machine leaves behind: runs, their steps, and the jobs that they belong to."""

from __future__ import annotations

import enum
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import libcst as cst

from raylint.analysis.logic import FALSE, TRUE, Formula, Logic
from raylint.analysis.values import (
    MISSING,
    Class,
    Const,
    Device,
    Dict,
    Function,
    Holder,
    Scope,
    Unknown,
    Value,
    next_serial,
)
from raylint.knowledge.versions import Target
from raylint.source.parsing import Site


class Side(enum.Flag):
    DRIVER = enum.auto()
    WORKER = enum.auto()
    TRAINABLE = enum.auto()
    """A Tune trial, which is also the driver of any job that it builds."""
    ANY = DRIVER | WORKER | TRAINABLE


@dataclass(eq=False, slots=True, repr=False)
class Frame:
    """One call of a function, or the top level of a module."""

    scope: Scope
    function: Function | None = None
    call: Call | None = None
    """The call that it serves; None for a run's first frame."""
    values: dict[cst.CSTNode, Value] = field(default_factory=dict)
    """What each expression was when it was last evaluated."""
    rank_bound: set[cst.CSTNode] = field(default_factory=set)
    """The names, attributes and subscripts that read what other ranks set otherwise, or never."""
    result: Value = MISSING
    """What it has returned so far."""
    failed: Formula = FALSE
    """The paths on which it raises."""
    on_yield: Callable[[Value], None] | None = None

    @property
    def caller(self) -> Frame | None:
        return self.call.frame if self.call is not None else None


class Guard(NamedTuple):
    """A branch on a condition that may differ between ranks."""

    site: Site
    frame: Frame
    reached: Formula
    condition: Formula


class Jump(NamedTuple):
    """A `return`, `break`, `continue` or caught `raise` on its way to where it lands."""

    kind: type[cst.CSTNode]
    path: Formula
    guards: tuple[Guard, ...]
    site: Site


@dataclass(eq=False, slots=True, repr=False)
class Loop:
    """A loop that was not unrolled. Its body is in the trace once, for any iteration."""

    site: Site
    frame: Frame
    entered: Formula
    iterable: Value | None
    exits: list[Jump] = field(default_factory=list)
    serial: int = field(default_factory=next_serial)


class Context(NamedTuple):
    """What is in progress, in this function and in its callers, outermost first."""

    frame: Frame
    loops: tuple[Loop, ...] = ()
    managers: tuple[Value, ...] = ()
    """The context managers of the open `with` blocks."""
    caught: frozenset[str] = frozenset()
    """The last names of the exception classes that a `try` would handle."""
    guards: tuple[Guard, ...] = ()

    def handles(self, *errors: str) -> bool:
        return not self.caught.isdisjoint((*errors, "Exception", "BaseException"))


@dataclass(eq=False, slots=True, repr=False)
class Step:
    """Something that happens at `site`, under the condition `path`."""

    site: Site
    path: Formula
    context: Context

    @property
    def frame(self) -> Frame:
        return self.context.frame

    def stack(self) -> Iterator[Step]:
        """This step, then each call that led to it."""
        step: Step | None = self
        while step is not None:
            yield step
            step = step.frame.call

    def seen_from(self, frame: Frame) -> Step | None:
        """The step in `frame` that is, or leads to, this one."""
        return next((step for step in self.stack() if step.frame is frame), None)


@dataclass(eq=False, slots=True, repr=False)
class Arguments:
    positional: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    more_positional: Value | None = None
    """What a `*` of unknown length adds."""
    more_keywords: Value | None = None
    """What a `**` with unknown keys adds."""

    def get(self, name: str, position: int | None = None) -> Value | None:
        """None only if the argument is certainly not given."""
        if name in self.keywords:
            return self.keywords[name]
        if position is not None and position < len(self.positional):
            return self.positional[position]
        if self.more_keywords or (position is not None and self.more_positional):
            return Unknown()
        return None

    @property
    def first(self) -> Value | None:
        if self.positional:
            return self.positional[0]
        return self.more_positional or next(iter(self.keywords.values()), None)

    @property
    def values(self) -> list[Value]:
        more = (each for each in (self.more_positional, self.more_keywords) if each is not None)
        return [*self.positional, *self.keywords.values(), *more]


@dataclass(eq=False, slots=True, repr=False)
class Call(Step):
    callee: Value
    args: Arguments
    name: str = ""
    """The usual name of an outside callee, such as `torch.nn.Module().to`; else empty."""
    receiver: Value | None = None
    method: str = ""
    """Set, with `receiver`, for a method that is not the project's own."""
    result: Value = MISSING
    is_dropped: bool = False
    """True when the call is a whole statement."""

    def argument_node(self, name: str, position: int | None = None) -> cst.Arg | None:
        """The argument as it is written at the call, unless a `*`, `**` or `partial` hides it."""
        written = self.site.node.args if isinstance(self.site.node, cst.Call) else ()
        for index, argument in enumerate(written):
            if argument.keyword is not None and argument.keyword.value == name:
                return argument
            is_plain = not any(each.star or each.keyword for each in written[: index + 1])
            if index == position and is_plain:
                is_shifted = self.frame.values.get(argument.value) is not self.args.get(name, index)
                return None if is_shifted and len(self.args.values) != len(written) else argument
        return None

    def argument_site(self, name: str, position: int | None = None) -> Site | None:
        argument = self.argument_node(name, position)
        return self.site.at(argument) if argument is not None else None


@dataclass(eq=False, slots=True, repr=False)
class Read(Step):
    """An attribute is read from an object."""

    receiver: Value
    name: str


@dataclass(eq=False, slots=True, repr=False)
class MissingKey(Step):
    """A fully known dict is asked for a key that it lacks."""

    dictionary: Dict
    key: Hashable
    keys: tuple[Hashable, ...]


@dataclass(eq=False, slots=True, repr=False)
class Write(Step):
    """A worker changes something that the driver made."""

    holder: Holder
    key: Hashable
    old: Value
    new: Value


@dataclass(eq=False, slots=True, repr=False)
class Load(Step):
    """The driver reads a variable after it has launched a job."""

    scope: Scope
    name: str
    value: Value


@dataclass(eq=False, slots=True, repr=False)
class Operation(Step):
    """An operator is applied to a tensor."""

    operands: tuple[Value, ...]


@dataclass(eq=False, slots=True, repr=False)
class Iteration(Step):
    """A pass over a loader or a dataset shard begins. `site` is the expression iterated."""

    source: Value


@dataclass(eq=False, slots=True, repr=False)
class Field(Step):
    """A dataclass field with a default."""

    owner: Class
    name: str
    default: Value


@dataclass(eq=False, slots=True, repr=False)
class Sync(Step):
    """A call that every rank must make. Calls of the same `kind` answer one another."""

    kind: str
    label: str
    guards: tuple[Guard, ...]
    """The enclosing guards, and those of the early exits that come before it."""


REPORT = "report"
UNFOLLOWED = "?"
"""The kind of sync point that stands for project code that was not followed."""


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
