"""The machine: its state, and the operations that its parts provide for one another."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

import libcst as cst

from raylint.analysis.machine.budget import Budget
from raylint.analysis.machine.heap import Heap
from raylint.analysis.machine.modules import Modules
from raylint.analysis.syntax.scopes import Outline
from raylint.analysis.trace.gaps import Gap
from raylint.analysis.trace.logic import (
    TRUE,
    Formula,
)
from raylint.analysis.trace.runs import Job, Run, Side
from raylint.analysis.trace.steps import (
    UNFOLLOWED,
    Arguments,
    Call,
    Context,
    Frame,
    Sync,
)
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Function, Holder, Scope, Unknown, Value, next_serial
from raylint.source.parsing import Site


class Machine(Heap):
    def __init__(self, scope: Scope, modules: Modules) -> None:
        super().__init__(scope)
        self.modules = modules
        self.budget = Budget(scope.file.text, self.logic)
        self.copies = 1
        """How often the loops that are being unrolled repeat the present code."""
        self.statement = Site(scope.file, scope.file.module)
        """The one that was begun last in recorded code."""
        self.reached = self.run.reached
        self.defined: list[Function] = []
        """The functions that the recorded code defined."""
        self.additions: dict[tuple[int, How], Holder] = {}
        """The attributes and items that were set on unknown values, by their term."""
        self.group = Holder(serial=0)
        """What the ranks have in common."""
        self.shared: dict[tuple[Run, int], Holder] = {}
        """The later changes to what a collective left in a tensor, by that value's term."""
        self.running_trainers: list[Value] = []
        """The frameworks' trainers whose loops are in progress."""
        self.generators: dict[cst.CSTNode, bool] = {}
        self.labels: dict[tuple[Value, type], list[Hashable] | None] = {}
        """What each decorator sets on a function or on a class; None if it may do more."""
        self.class_texts: dict[cst.CSTNode, str] = {}
        self.outlines: dict[cst.CSTNode, Outline] = {}
        self.jobs: dict[Value, list[Job]] = {}
        """The jobs of each trainer or Tuner: several if its arguments are one of several."""
        self.reservations: dict[Value, Value] = {}
        """What `with_resources` has been given for each trainable."""
        self.reporters: tuple[str, ...] = ()
        """The imported names that lead to `report`."""
        self.is_script = True
        """Whether the entry file is `__main__`, whose functions are pickled with their globals."""
        self.default_device: Value | None = None
        self.interpolations: dict[Value, list[Unknown]] = {}
        """For an entry of a config: those that refer to it."""

    def new_run(self, side: Side, job: Job | None = None, base: Formula = TRUE) -> Run:
        return Run(side, self.logic, self.timeline, job, base)

    @contextmanager
    def running(
        self, run: Run, path: Formula, scope: Scope, *, is_copy: bool, records: bool = True
    ) -> Iterator[None]:
        """Sets aside what is in progress. A run on copies leaves older objects as they were."""
        control = self.run, self.path, self.context, self.jumps, self.is_recording
        rest = self.journal, self.copies, self.default_device, self.statement
        self.run, self.path, self.context, self.jumps = run, path, Context(Frame(scope)), []
        self.is_recording, self.journal, self.copies = records, [], 1
        self.default_device = None if is_copy else self.default_device
        try:
            yield
        finally:
            run.ended = next_serial()
            self.last_recorded = run.ended if records else self.last_recorded
            if is_copy:
                self.undo(older_than=run.serial)
            self.run, self.path, self.context, self.jumps, self.is_recording = control
            self.journal, self.copies, default_device, self.statement = rest
            self.default_device = default_device if is_copy else self.default_device

    @abstractmethod
    def evaluate(self, node: cst.BaseExpression, dropped: bool = False) -> Value:
        """`dropped` is for an expression that is a whole statement."""

    @abstractmethod
    def execute(self, block: cst.BaseSuite | cst.Module) -> None: ...

    @abstractmethod
    def call(self, callee: Value, args: Arguments, site: Site, dropped: bool = False) -> Value: ...

    @abstractmethod
    def attribute(self, value: Value, name: str, site: Site) -> Value: ...

    @abstractmethod
    def element(self, iterable: Value, site: Site) -> Value:
        """Begins a pass over the iterable, and gives what any one of its items can be."""

    @abstractmethod
    def call_outside(self, call: Call) -> Value:
        """What a call of code that is not the project's does and gives."""

    @abstractmethod
    def outside_attribute(self, value: Value, name: str, site: Site) -> Value: ...

    @abstractmethod
    def outside_decorator(self, name: str, args: Arguments, definition: Value) -> Value: ...

    @abstractmethod
    def outside_item(self, value: Value, key: Value, site: Site) -> Value: ...

    def sync(self, kind: str, label: str, site: Site) -> None:
        if self.run.side is Side.WORKER and self.is_recording:
            earlier = (guard for jump in self.jumps for guard in jump.guards)
            guards = (*earlier, *self.context.guards)
            self.record(Sync(site, self.path, self.context, kind, label, guards))

    def note_gap(self, gap: Gap) -> None:
        """The one way to give up. What is unrecorded still shapes the values that rules see."""
        if self.is_recording or gap.is_given_up:
            self.run.gaps[gap if self.is_recording else gap._replace(site=self.statement)] = None

    def lose_track(self, gap: Gap) -> None:
        """Notes that project code may run here that the trace does not show."""
        self.sync(UNFOLLOWED, gap.reason, gap.site)
        self.note_gap(gap)

    def mark_reached(self, function: Function) -> None:
        self.reached[function] = self.reached.get(function, self.run.side) | self.run.side
