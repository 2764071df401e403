"""Values that depend on a condition: making, narrowing and merging them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from raylint.analysis.machine.control import Control
from raylint.analysis.trace.logic import (
    DATA,
    FALSE,
    LANES,
    LOCAL,
    RANK,
    RANK_TRACE,
    RECEIVED,
    TRUE,
    Formula,
    Variance,
)
from raylint.analysis.trace.provenance import inputs_of
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    MISSING,
    NO,
    YES,
    Choice,
    Const,
    Function,
    Holder,
    Kind,
    Obj,
    Partial,
    Unknown,
    Value,
    content_term,
    identity,
    kind_of,
    next_serial,
    options_of,
)
from raylint.knowledge.ray_data import DATASET
from raylint.source.parsing import Site

MAX_OPTIONS = LANES + 4
_DEEPEST_MERGE = 4

Option = tuple[Formula, Value]


class Choices(Control, ABC):
    _merge_depth = 0
    has_successors = False
    """Whether any tensor has been changed in place yet."""

    @abstractmethod
    def escape(self, value: Value) -> None: ...

    def choose(self, options: Iterable[Option], *, roughly: bool = False) -> Value:
        """The value that is each option under its condition. The conditions do not overlap.

        `roughly` lets overgrown conditions be forgotten, rather than grow exponentially.
        """
        logic = self.logic
        merged: dict[Hashable, Option] = {}
        is_rough = False
        for gate, option in options:
            for inner_gate, value in (
                option.options if type(option) is Choice else ((TRUE, option),)
            ):
                condition = logic.both(gate, inner_gate)
                if condition != FALSE:
                    key = identity(value)
                    earlier, value = merged.get(key, (FALSE, value))
                    if roughly and logic.is_overgrown(earlier):
                        is_rough = True
                        earlier = logic.new_fact(logic.blurred_variance(earlier))
                    merged[key] = (logic.either(earlier, condition), value)
        pairs = tuple(merged.values())
        if len(pairs) > MAX_OPTIONS and self._merge_depth < _DEEPEST_MERGE:
            pairs = tuple(self._alike_as_one(pairs))
        if len(pairs) <= 1:
            return pairs[0][1] if pairs else MISSING
        if is_rough or (roughly and any(logic.is_overgrown(gate) for gate, _ in pairs)):
            pairs = self._under_new_facts(pairs)
        variance = 0
        for gate, value in pairs:
            if (logic.variance(gate) | value.variance) & ~variance:
                shared = self._with_several_workers(gate)
                variance |= logic.variance(shared) | value.variance if shared != FALSE else 0
        term = hash(tuple((gate, value.term) for gate, value in pairs))
        choice = Choice(pairs, term=term, variance=variance)
        return choice if len(pairs) <= MAX_OPTIONS else self.blur(choice)

    def _alike_as_one(self, options: Sequence[Option]) -> list[Option]:
        """Puts one stand-in for all instances of a class, so that its code is still followed."""
        groups: dict[Hashable, list[Option]] = defaultdict(list)
        for gate, value in options:
            is_instance = type(value) is Obj and (value.cls is not None or value.is_module)
            kind = (value.cls, value.type_name) if type(value) is Obj and is_instance else value
            groups[kind].append((gate, value))
        return [each[0] if len(each) == 1 else self._stand_in(each) for each in groups.values()]

    def _stand_in(self, options: Sequence[Option]) -> Option:
        logic = self.logic
        whole = logic.any_of(gate for gate, _ in options)
        objects = [(logic.given(g, whole), each) for g, each in options if type(each) is Obj]
        keys = dict.fromkeys(key for _, each in objects for key in each.slots)
        self._merge_depth += 1
        slots = {
            key: self.choose((gate, each.slots.get(key, MISSING)) for gate, each in objects)
            for key in keys
        }
        self._merge_depth -= 1
        serial = next_serial()
        stand_in = replace(objects[0][1], slots=slots, birth=self.path, serial=serial, term=serial)
        for _, each in objects:
            stand_in.variance |= each.variance
            # What is done to the stand-in is not done to them.
            self.run.escaped.add(each)
            self.run.given_away.add(each)
        return whole, stand_in

    def _with_several_workers(self, gate: Formula) -> Formula:
        """What happens only to a lone worker cannot differ between ranks."""
        job = self.run.job
        return gate if job is None else self.logic.given(gate, job.several)

    def select(self, condition: Formula, then: Value, otherwise: Value) -> Value:
        if condition == TRUE or then is otherwise:
            return then
        then = self.abridged(then, self.logic.is_overgrown)
        otherwise = self.abridged(otherwise, self.logic.is_unwieldy)
        return self.choose(((condition, then), (self.logic.negate(condition), otherwise)))

    def merge(self, condition: Formula, new: Value, old: Value) -> Value:
        """As `select`, for what is assigned or returned under a condition.

        If the other ranks have it from outside, it is taken to be what rank 0 has.
        """
        merged = self.select(condition, new, old)
        if type(merged) is not Choice or ~merged.variance & (RANK | RECEIVED):
            return merged
        first, last = (
            self.choose((self.logic.on_lane(gate, lane), each) for gate, each in merged.options)
            for lane in (0, LANES - 1)
        )
        is_placeholder = first is MISSING or (type(first) is Const and first.is_literal)
        if is_placeholder or not last.variance & RECEIVED or last.variance & DATA:
            return merged
        self.escape(first)
        return Unknown(How.SHARED, kind=kind_of(last), variance=LOCAL)

    def abridged(self, value: Value, is_too_large: Callable[[Formula], bool]) -> Value:
        """The same options, under new conditions if theirs have grown too large."""
        if type(value) is not Choice or not any(is_too_large(gate) for gate, _ in value.options):
            return value
        return self.choose(self._under_new_facts(value.options))

    def _under_new_facts(self, options: Sequence[Option]) -> tuple[Option, ...]:
        logic = self.logic
        renamed, left = [], TRUE
        for gate, option in options[:-1]:
            chosen = logic.new_fact(logic.blurred_variance(gate))
            renamed.append((logic.both(left, chosen), option))
            left = logic.without(left, chosen)
        return (*renamed, (left, options[-1][1]))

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
        """The value as it is now, less what it cannot be on the present path."""
        return self.on_this_path(self._latest(value, {}) if self.has_successors else value)

    def on_this_path(self, value: Value) -> Value:
        if type(value) is not Choice or self.path <= TRUE:
            return value
        logic = self.logic
        path = logic.up_to(self.path, max((gate for gate, _ in value.options), key=logic.newest))
        if path == TRUE:
            return value
        live = [(logic.given(g, path), v) for g, v in value.options if logic.possible(g, path)]
        if not live:
            return Unknown()
        return value if tuple(live) == value.options else self.choose(live)

    def _latest(self, value: Value, done: dict[Value, Value]) -> Value:
        """The value, with each tensor in it replaced by what it has been changed into."""
        if type(value) is Choice and any(_has_changed(each) for _, each in value.options):
            return self.choose((gate, self._latest(each, done)) for gate, each in value.options)
        if type(value) is not Unknown or value.changes is None:
            return value
        if value not in done:
            done[value] = value
            successor = value.changes.slots.get(Slot.SUCCESSOR, MISSING)
            done[value] = self.select(self.absence(successor), value, self._latest(successor, done))
        return done[value]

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
        return self.present(self.choose(results, roughly=True))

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
        if all(option.type_name == DATASET for option in options):
            blurred.type_name = DATASET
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
            for gate, option in value.options:
                more = self.variance(option, depth) & ~variance
                if more and self._with_several_workers(gate) != FALSE:
                    variance |= more
        elif depth and type(value) is not Unknown:
            for part in inputs_of(value):
                if type(part) is Const:
                    variance |= part.variance
                    continue
                current = self._latest(part, {}) if self.has_successors else part
                variance |= self.variance(current, depth - 1)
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


def _has_changed(value: Value) -> bool:
    return type(value) is Unknown and value.changes is not None
