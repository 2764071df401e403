"""The machine's state, and the few operations on it from which all others are built."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import libcst as cst

from raylint.analysis.machine.budget import Budget
from raylint.analysis.machine.modules import Modules
from raylint.analysis.trace.logic import (
    DIVERGENT,
    FALSE,
    LANES,
    RANK,
    RANK_TRACE,
    TRUE,
    Formula,
    Logic,
    Variance,
)
from raylint.analysis.trace.provenance import inputs_of
from raylint.analysis.trace.runs import Gap, Job, Run, Side
from raylint.analysis.trace.steps import (
    UNFOLLOWED,
    Arguments,
    Call,
    Context,
    Frame,
    Guard,
    Jump,
    Step,
    Sync,
    Write,
)
from raylint.analysis.trace.values import (
    MISSING,
    NAMESPACE,
    NO,
    REST,
    YES,
    Choice,
    Const,
    Dict,
    Function,
    Holder,
    How,
    Kind,
    Obj,
    Partial,
    Scope,
    Seq,
    Unknown,
    Value,
    content_term,
    identity,
    kind_of,
    options_of,
)
from raylint.source.parsing import Site

MAX_OPTIONS = LANES + 4

Result = TypeVar("Result")


class Change(NamedTuple):
    holder: Holder
    key: Hashable
    old: Value


class Machine(ABC):
    def __init__(self, scope: Scope, modules: Modules) -> None:
        self.modules = modules
        self.logic = Logic()
        self.budget = Budget(scope.file.text)
        self.run = Run(Side.DRIVER, self.logic)
        self.path: Formula = TRUE
        """The condition under which the present code runs."""
        self.context = Context(Frame(scope))
        self.jumps: list[Jump] = []
        self.journal: list[Change] = []
        """Every write, so that a loop can see what it changed and a worker's can be undone."""
        self.copies = 1
        """How often the loops that are being unrolled repeat the present code."""
        self.is_recording = True
        """False in imported modules, and while a loop is run only to learn what it changes."""
        self.reached = self.run.reached
        self.defined: list[Function] = []
        """The functions that the recorded code defined."""
        self.additions: dict[tuple[int, How], Holder] = {}
        """The attributes (".") and items ("[]") that were set on unknown values, by their term."""
        self.generators: dict[cst.CSTNode, bool] = {}
        self.jobs: dict[Value, list[Job]] = {}
        """The jobs of each trainer or Tuner: several if its arguments are one of several."""
        self.reporters: tuple[str, ...] = ()
        """The imported names that lead to `report`."""
        self.is_script = True
        """Whether the entry file is `__main__`, whose functions are pickled with their globals."""
        self.default_device: Value | None = None

    @abstractmethod
    def evaluate(self, node: cst.BaseExpression) -> Value: ...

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

    @property
    def frame(self) -> Frame:
        return self.context.frame

    def site(self, node: cst.CSTNode) -> Site:
        return Site(self.context.frame.scope.file, node)

    def record(self, step: Step) -> None:
        if self.is_recording:
            self.run.steps.append(step)

    def under(self, condition: Formula, site: Site, work: Callable[[], Result]) -> Result | None:
        """Does the work on the paths where the condition holds, if there are any."""
        before, context, logic = self.path, self.context, self.logic
        path = logic.both(before, condition)
        if path == FALSE:
            return None
        if path != before and logic.variance(condition) & DIVERGENT:
            guard = Guard(site, context.frame, before, condition)
            self.context = context._replace(guards=(*context.guards, guard))
        self.path, earlier_jumps = path, len(self.jumps)
        result = work()
        self.context = context
        self.rejoin(before, earlier_jumps)
        return result

    def jump(self, node: cst.CSTNode) -> None:
        self.jumps.append(Jump(type(node), self.path, self.context.guards, self.site(node)))
        self.path = FALSE

    def land(self, since: int, *kinds: type[cst.CSTNode]) -> list[Jump]:
        """Ends the jumps of these kinds that were made since there were `since` of them."""
        recent = self.jumps[since:]
        self.jumps[since:] = [jump for jump in recent if jump.kind not in kinds]
        return [jump for jump in recent if jump.kind in kinds]

    def rejoin(self, path: Formula, since: int) -> None:
        """Goes on with `path`, less whatever has jumped away and not yet landed."""
        for jump in self.jumps[since:]:
            path = self.logic.without(path, jump.path)
        self.path = path

    def choose(self, options: Iterable[tuple[Formula, Value]]) -> Value:
        """The value that is each option under its condition. The conditions do not overlap."""
        logic = self.logic
        merged: dict[Hashable, tuple[Formula, Value]] = {}
        for gate, option in options:
            for inner_gate, value in (
                option.options if type(option) is Choice else ((TRUE, option),)
            ):
                condition = logic.both(gate, inner_gate)
                if condition != FALSE:
                    key = identity(value)
                    earlier, value = merged.get(key, (FALSE, value))
                    merged[key] = (logic.either(earlier, condition), value)
        pairs = tuple(merged.values())
        if len(pairs) <= 1:
            return pairs[0][1] if pairs else MISSING
        variance = 0
        for gate, value in self._with_several_workers(pairs):
            variance |= logic.variance(gate) | value.variance
        term = hash(tuple((gate, value.term) for gate, value in pairs))
        choice = Choice(pairs, term=term, variance=variance)
        return choice if len(pairs) <= MAX_OPTIONS else self.blur(choice)

    def _with_several_workers(
        self, options: Sequence[tuple[Formula, Value]]
    ) -> Sequence[tuple[Formula, Value]]:
        """What happens only to a lone worker cannot differ between ranks."""
        job = self.run.job
        if job is None or job.several in (TRUE, FALSE):
            return options
        given = ((self.logic.given(gate, job.several), value) for gate, value in options)
        return [(gate, value) for gate, value in given if gate != FALSE]

    def select(self, condition: Formula, then: Value, otherwise: Value) -> Value:
        if condition == TRUE or then is otherwise:
            return then
        otherwise = self._abridged(otherwise)
        return self.choose(((condition, then), (self.logic.negate(condition), otherwise)))

    def _abridged(self, value: Value) -> Value:
        """The same options, under new conditions if theirs have grown unwieldy."""
        logic = self.logic
        if type(value) is not Choice or not any(logic.is_unwieldy(g) for g, _ in value.options):
            return value
        options, left = [], TRUE
        for gate, option in value.options[:-1]:
            chosen = logic.new_fact(logic.variance(gate))
            options.append((logic.both(left, chosen), option))
            left = logic.without(left, chosen)
        return self.choose([*options, (left, value.options[-1][1])])

    def one_of(self, values: Iterable[Value]) -> Value:
        """Any of the values, with nothing known about which."""
        result = MISSING
        for value in values:
            is_first = result is MISSING
            result = value if is_first else self.select(self.logic.new_fact(), value, result)
        return result

    def boolean(self, condition: Formula) -> Value:
        condition = self.logic.given(condition, self.path)
        return NO if condition == FALSE else self.select(condition, YES, NO)

    def narrow(self, value: Value) -> Value:
        """The value, less what it cannot be on the present path."""
        if type(value) is not Choice or self.path <= TRUE:
            return value
        logic, path = self.logic, self.path
        live = [(logic.given(g, path), v) for g, v in value.options if logic.possible(g, path)]
        if not live:
            return Unknown()
        return value if tuple(live) == value.options else self.choose(live)

    def present(self, value: Value, otherwise: Callable[[], Value] | None = None) -> Value:
        """The value, with `otherwise` where it is MISSING. By default it is taken to be there."""
        value = self.narrow(value)
        if value is MISSING:
            return otherwise() if otherwise else Unknown()
        if type(value) is not Choice:
            return value
        absent = self.absence(value)
        if absent == FALSE:
            return value
        if otherwise is not None:
            return self.select(absent, otherwise(), value)
        there = self.logic.negate(absent)
        kept = ((self.logic.given(g, there), v) for g, v in value.options if v is not MISSING)
        return self.choose(kept)

    def absence(self, value: Value) -> Formula:
        if type(value) is Choice:
            return next((gate for gate, option in value.options if option is MISSING), FALSE)
        return TRUE if value is MISSING else FALSE

    def each(self, value: Value, site: Site, work: Callable[[Value], Value]) -> Value:
        """Does the work on each thing that the value may be. It gives MISSING where it raises."""
        if type(value) is not Choice:
            result = work(value)
            return Unknown() if result is MISSING else result
        results = []
        for gate, option in value.options:
            if option is not MISSING:
                outcome = self.under(gate, site, partial(work, option))
                results.append((gate, outcome or MISSING))
        return self.present(self.choose(results))

    def blur(self, value: Value) -> Unknown:
        """Forgets which of its options a value is, keeping what they have in common."""
        options = options_of(value)
        for option in options:
            if isinstance(option, Holder | Function | Partial):
                self.escape(option)
        kinds = {kind_of(option) for option in options}
        # A sum that starts at 0.0 and has tensors added to it ends as a tensor.
        kinds = {Kind.TENSOR} if kinds == {Kind.NUMBER, Kind.TENSOR} else kinds
        blurred = Unknown(How.MERGED, (value,), term=hash(("either", value.term)))
        blurred.variance = self.variance(value)
        blurred.kind = kinds.pop() if len(kinds) == 1 else Kind.ANY
        unknowns = [option for option in options if type(option) is Unknown]
        arrays = [each for each in unknowns if each.kind is not Kind.NUMBER]
        if len({each.device and each.device.place for each in arrays}) == 1:
            blurred.device = arrays[0].device
        if len({each.is_scalar for each in arrays}) == 1:
            blurred.is_scalar = arrays[0].is_scalar
        return blurred

    def variance(self, value: Value, depth: int = 3) -> Variance:
        """How the value, or anything in it, may differ between ranks."""
        variance = value.variance
        if type(value) is Choice:
            for _, option in self._with_several_workers(value.options):
                variance |= self.variance(option, depth)
        elif depth and type(value) is not Unknown:
            for part in inputs_of(value):
                variance |= self.variance(part, depth - 1)
        return variance | RANK_TRACE if variance & RANK else variance

    def derive(
        self, how: How, inputs: Sequence[Value], kind: Kind = Kind.ANY, name: str = ""
    ) -> Unknown:
        """The result of an operation that depends on its inputs and on nothing else."""
        variance = 0
        for value in inputs:
            variance |= self.variance(value)
        term = hash((how, name, *(content_term(value) for value in inputs)))
        return Unknown(how, tuple(inputs), kind, name=name, term=term, variance=variance)

    def load(self, holder: Holder, key: Hashable) -> Value:
        return self.narrow(holder.slots.get(key, MISSING))

    def note_read(self, node: cst.CSTNode, held: Value) -> None:
        """`held` is the slot that the node reads, before it is narrowed to the present path."""
        if type(held) is Choice and any(self.logic.variance(g) & RANK for g, _ in held.options):
            self.frame.rank_bound.add(node)

    def store(self, holder: Holder, key: Hashable, value: Value, site: Site | None = None) -> None:
        if self.path == FALSE:
            return
        old = holder.slots.get(key, MISSING)
        if self.path != holder.birth:
            gate = self.logic.given(self.path, holder.birth)
            # A variable that is read is taken to be bound, unless that depends on the rank.
            if old is not MISSING or type(holder) is not Scope or self.logic.variance(gate) & RANK:
                value = self.select(gate, value, old)
        self.overwrite(holder, key, value)
        if site and self.run.side is Side.WORKER and holder.serial < self.run.serial:
            self.record(Write(site, self.path, self.context, holder, key, old, value))

    def overwrite(self, holder: Holder, key: Hashable, value: Value) -> None:
        """Sets a slot on all paths."""
        self.journal.append(Change(holder, key, holder.slots.get(key, MISSING)))
        holder.slots[key] = value

    def undo(self, since: int, older_than: int) -> None:
        """Takes back recent writes to the holders that are older than a serial number."""
        for holder, key, old in reversed(self.journal[since:]):
            if holder.serial >= older_than:
                continue
            if old is MISSING:
                holder.slots.pop(key, None)
            else:
                holder.slots[key] = old
        del self.journal[since:]

    def sequence(self, items: Iterable[Value], kind: str, site: Site | None = None) -> Seq:
        return Seq(slots=dict(enumerate(items)), type_name=kind, birth=self.path, site=site)

    def many(self, item: Value, kind: str, site: Site | None = None) -> Seq:
        """A sequence of unknown length."""
        return Seq(slots={REST: item}, type_name=kind, birth=self.path, site=site)

    def dictionary(self, slots: dict[Hashable, Value], site: Site | None = None) -> Dict:
        return Dict(slots=slots, type_name="dict", birth=self.path, site=site)

    def escape(self, value: Value) -> None:
        """Notes that code that is not understood may now use, or add to, the value."""
        pending, escaped = [value], self.run.escaped
        while pending:
            current = pending.pop()
            if current in escaped or type(current) is Const:
                continue
            escaped.add(current)
            if type(current) is Choice:
                pending += options_of(current)
            elif type(current) is Partial:
                pending += [current.callee, *current.positional, *current.keywords.values()]
            elif type(current) in (Dict, Seq, Obj) and isinstance(current, Holder):
                pending += current.slots.values()
                is_growable = current.type_name in ("dict", "list", "set", NAMESPACE)
                if is_growable and REST not in current.slots:
                    self.overwrite(current, REST, Unknown())

    def sync(self, kind: str, label: str, site: Site) -> None:
        if self.run.side is Side.WORKER and self.is_recording:
            earlier = (guard for jump in self.jumps for guard in jump.guards)
            guards = (*earlier, *self.context.guards)
            self.record(Sync(site, self.path, self.context, kind, label, guards))

    def lose_track(self, site: Site, reason: str) -> None:
        """Notes that project code may run here that the trace does not show."""
        self.sync(UNFOLLOWED, reason, site)
        self.note_gap(site, reason)

    def note_gap(self, site: Site, reason: str) -> None:
        if self.is_recording:
            self.run.gaps.append(Gap(site, reason))

    def mark_reached(self, function: Function) -> None:
        self.reached[function] = self.reached.get(function, self.run.side) | self.run.side
