"""Conditions, as binary decision diagrams over the rank and over facts that are not known.

Equal conditions are the same integer, so `rank == 0` and `not rank` need no comparing, and a
dead branch is one whose condition is FALSE.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager

Formula = int
FALSE: Formula = 0
TRUE: Formula = 1

# How a value may differ between ranks: a set of bits, plain integers for speed.
Variance = int
RANK = 1
"""Known to depend on the rank."""
DATA = 2
"""Known to depend on this rank's batch."""
RANK_TRACE = 4
"""A rank went into it, perhaps through a call that is not understood."""
RANDOM = 8
"""Drawn at random in the worker."""
LOCAL = 16
"""Not known to differ, but not to be relied on: a clock, a file, an unknown call's result."""
WORLD_SIZE = 32
"""Computed from the number of workers. It is the same on every rank."""
PER_PASS = 64
"""Changes from one pass of a loop to the next. It is the same on every rank."""
BLURRED = 128
"""Stands for a condition on the rank that was too costly to keep, so it proves nothing."""
RECEIVED = 256
"""Read from outside where rank 0 does not come, so it may be what rank 0 sent."""
IN_TURN = 512
"""Holds for each rank in its own passes of a loop, as `step % world_size == rank` does."""
WITHIN_NODE = 1024
"""On a constant: it is the local rank itself, so workers on different nodes may share it."""
AGAINST_RANK = 2048
"""Holds in more passes of a loop on some ranks than on others, as `step < rank` does."""
DIVERGENT = RANK | DATA
MAY_DIFFER = RANK | DATA | RANK_TRACE | RANDOM | LOCAL

_LANE_BITS = 3
LANES = 1 << _LANE_BITS
"""How many ranks are followed side by side. Lane 0 is rank 0, and the last is the last rank."""
_WORK_PER_OPERATION = 4_000
_WORK_PER_QUESTION = 200_000
_MOST_RESULTS_KEPT = 300_000
_NO_LIMIT = 1 << 62
_HUGE = 1 << 20
_MAX_SIZE = 48
_MAX_SIZE_IN_A_VALUE = 96
_MAX_SIZE_WITH_RANK = 400


class TooComplex(Exception):
    """An exact answer would take more than its budget. `Run.attempt` handles it."""


class Logic:
    """Owns the formulas of one analysis.

    Each fact has two adjacent variables, so that two ranks can each have their own copy of it.
    Later variables are nearer the root, which makes it cheap to add a test to a path.
    """

    def __init__(self) -> None:
        self._nodes: list[tuple[int, Formula, Formula]] = [(-1, FALSE, FALSE), (-1, TRUE, TRUE)]
        self._variances: list[Variance] = [0, 0]
        self._sizes = [0, 0]
        self._unique: dict[tuple[int, Formula, Formula], Formula] = {}
        self._variable_variances: list[Variance] = [RANK] * _LANE_BITS
        self._defaults: dict[int, bool] = {}
        self._default_choices: dict[int, bool] = {}
        self._errors: dict[int, bool] = {}
        self._facts: dict[Hashable, Formula] = {}
        self._choices: dict[tuple[Formula, Formula, Formula], Formula] = {}
        self._simplified: dict[tuple[Formula, Formula], Formula] = {}
        self._projections: dict[tuple[Formula, int, Variance], Formula] = {}
        self._opposites = {FALSE: TRUE, TRUE: FALSE}
        self._older: dict[Formula, Formula] = {}
        """What is left of each formula once its newest fact is forgotten."""
        self._limit = _NO_LIMIT
        self._is_exact = False
        self.work = 0
        """How many steps all operations have taken."""
        self.approximations = 0
        """How many operations gave a rough answer that has not been noted as a gap yet."""
        self.lanes = [self._lane(index) for index in range(LANES)]

    @contextmanager
    def exactly(self) -> Iterator[None]:
        """Within it no answer is rough. It has a budget of its own, past which it is TooComplex."""
        was_exact, left = self._is_exact, self._limit - self.work
        self._is_exact, self._limit = True, self.work + _WORK_PER_QUESTION
        try:
            yield
        finally:
            self._is_exact, self._limit = was_exact, self.work + left

    def _lane(self, index: int) -> Formula:
        formula = TRUE
        for bit in range(_LANE_BITS):
            low, high = (FALSE, formula) if index >> bit & 1 else (formula, FALSE)
            formula = self._node(bit, low, high)
        return formula

    def _node(self, variable: int, low: Formula, high: Formula) -> Formula:
        if low == high:
            return low
        key = (variable, low, high)
        formula = self._unique.get(key)
        if formula is None:
            formula = self._unique[key] = len(self._nodes)
            sizes, variances = self._sizes, self._variances
            size = 1 + sizes[low] + sizes[high]
            sizes.append(size if size < _HUGE else _HUGE)
            variances.append(self._variable_variances[variable] | variances[low] | variances[high])
            self._nodes.append(key)
        return formula

    def fact(self, key: Hashable, variance: Variance = 0, default: bool | None = None) -> Formula:
        """Something that may be true or false. `default` is what it is if nothing is overridden."""
        if key not in self._facts:
            variable = len(self._variable_variances)
            self._variable_variances += [variance, variance]
            if default is not None:
                self._defaults[variable] = default
                if not (type(key) is tuple and key[0] == "true"):
                    self._default_choices[variable] = default
            self._facts[key] = self._node(variable, FALSE, TRUE)
        return self._facts[key]

    def new_fact(self, variance: Variance = 0) -> Formula:
        return self.fact(object(), variance)

    def new_error(self) -> Formula:
        """That an exception is raised which the code does not show."""
        error = self.new_fact()
        self._errors[self._nodes[error][0]] = False
        return error

    def variance(self, formula: Formula) -> Variance:
        return self._variances[formula]

    def is_unwieldy(self, formula: Formula) -> bool:
        limit = _MAX_SIZE_WITH_RANK if self._variances[formula] & RANK else _MAX_SIZE
        return self._sizes[formula] > limit

    def is_overgrown(self, formula: Formula) -> bool:
        """Too large to keep in a value. Conditions on the rank are worth their cost."""
        return self._sizes[formula] > _MAX_SIZE_IN_A_VALUE and not self._variances[formula] & RANK

    def newest(self, formula: Formula) -> int:
        return self._nodes[formula][0]

    def abridged(self, formula: Formula) -> Formula:
        """A single fact in place of an unwieldy formula, which keeps formulas small."""
        return self._as_one_fact(formula) if self.is_unwieldy(formula) else formula

    def _as_one_fact(self, formula: Formula) -> Formula:
        opposite = self.negate(formula)
        fact = self.fact(("abridged", min(formula, opposite)), self.blurred_variance(formula))
        return fact if formula < opposite else self.negate(fact)

    def blurred_variance(self, formula: Formula) -> Variance:
        """The variance of a fact that stands in for the formula."""
        variance = self._variances[formula]
        return variance | BLURRED if variance & RANK else variance

    def choose(self, test: Formula, then: Formula, otherwise: Formula) -> Formula:
        """If that is too costly, the largest of the three is taken for a single fact."""
        if test == TRUE or then == otherwise:
            return then
        if test == FALSE:
            return otherwise
        if (known := self._choices.get((test, then, otherwise))) is not None:
            return known
        if self._is_exact:
            return self._choose(test, then, otherwise)
        if len(self._choices) > _MOST_RESULTS_KEPT:
            self._choices.clear()
        # A negation costs no more than the formula's size.
        is_negation = then <= TRUE and otherwise <= TRUE
        self._limit = _NO_LIMIT if is_negation else self.work + _WORK_PER_OPERATION
        try:
            return self._choose(test, then, otherwise)
        except TooComplex:
            self.approximations += 1
        operands = (test, then, otherwise)
        largest = max(operands, key=self._sizes.__getitem__)
        fact = self._as_one_fact(largest)
        return self.choose(*(fact if each == largest else each for each in operands))

    def _choose(self, test: Formula, then: Formula, otherwise: Formula) -> Formula:
        if test == TRUE or then == otherwise:
            return then
        if test == FALSE:
            return otherwise
        if then == test:
            then = TRUE
        elif otherwise == test:
            otherwise = FALSE
        if then == TRUE and otherwise == FALSE:
            return test
        key = (test, then, otherwise)
        result = self._choices.get(key)
        if result is None:
            self.work += 1
            if self.work > self._limit:
                raise TooComplex
            # This is the innermost loop of the analysis, so `_split` is written out.
            nodes = self._nodes
            first, test_low, test_high = nodes[test]
            second, then_low, then_high = nodes[then]
            third, else_low, else_high = nodes[otherwise]
            top = first if first > second else second
            top = top if top > third else third
            if first != top:
                test_low = test_high = test
            if second != top:
                then_low = then_high = then
            if third != top:
                else_low = else_high = otherwise
            low = self._choose(test_low, then_low, else_low)
            high = self._choose(test_high, then_high, else_high)
            result = self._choices[key] = self._node(top, low, high)
        return result

    def _split(self, formula: Formula, variable: int) -> tuple[Formula, Formula]:
        own, low, high = self._nodes[formula]
        return (low, high) if own == variable else (formula, formula)

    def both(self, first: Formula, second: Formula) -> Formula:
        if first == TRUE or second == TRUE:
            return second if first == TRUE else first
        return self.choose(first, second, FALSE)

    def either(self, first: Formula, second: Formula) -> Formula:
        return self.choose(first, TRUE, second) if first and second else first or second

    def negate(self, formula: Formula) -> Formula:
        if (opposite := self._opposites.get(formula)) is None:
            opposite = self._opposites[formula] = self.choose(formula, FALSE, TRUE)
            self._opposites[opposite] = formula
        return opposite

    def without(self, formula: Formula, removed: Formula) -> Formula:
        return self.choose(removed, FALSE, formula)

    def differ(self, first: Formula, second: Formula) -> Formula:
        return self.choose(first, self.negate(second), second)

    def any_of(self, formulas: Iterable[Formula]) -> Formula:
        result = FALSE
        for formula in formulas:
            result = self.either(result, formula)
        return result

    def roughly_any_of(self, formulas: Iterable[Formula]) -> Formula:
        result = FALSE
        for formula in formulas:
            result = self.abridged(self.either(result, self.abridged(formula)))
        return result

    def possible(self, first: Formula, second: Formula) -> bool:
        return self._can_hold(first, second, TRUE)

    def implies(self, premise: Formula, conclusion: Formula) -> bool:
        return not self._can_hold(premise, conclusion, FALSE)

    def _can_hold(self, first: Formula, second: Formula, outcome: Formula) -> bool:
        """Whether `second` can have the outcome where `first` holds. It builds no formula."""
        nodes, unwanted = self._nodes, TRUE - outcome
        pending, seen = [(first, second)], set()
        while pending:
            pair = first, second = pending.pop()
            if first == FALSE or second == unwanted or pair in seen:
                continue
            if first == TRUE or second == outcome:
                return True
            if first == second:
                if outcome == TRUE:
                    return True
                continue
            seen.add(pair)
            self.work += 1
            if self._is_exact and self.work > self._limit:
                raise TooComplex
            one, first_low, first_high = nodes[first]
            other, second_low, second_high = nodes[second]
            if one > other:
                pending += (first_low, second), (first_high, second)
            elif one < other:
                pending += (first, second_low), (first, second_high)
            else:
                pending += (first_low, second_low), (first_high, second_high)
        return False

    def up_to(self, formula: Formula, other: Formula) -> Formula:
        """What the formula says about the other's facts and older ones.

        A long path is mostly tests that were made after a value was, and that say nothing of it.
        """
        nodes, older, newest = self._nodes, self._older, self._nodes[other][0]
        while nodes[formula][0] > newest:
            if (rest := older.get(formula)) is None:
                rest = older[formula] = self.either(*nodes[formula][1:])
            formula = rest
        return formula

    def given(self, formula: Formula, known: Formula) -> Formula:
        """A simpler formula that agrees with this one wherever `known` holds."""
        if known <= TRUE or formula <= TRUE:
            return formula
        if formula == known:
            return TRUE
        result = self._simplified.get((formula, known))
        if result is None:
            variable, low, high = self._nodes[formula]
            top = max(variable, self._nodes[known][0])
            known_low, known_high = self._split(known, top)
            if top != variable:
                result = self.given(formula, self.up_to(known, formula))
            elif known_low == FALSE:
                result = self.given(high, known_high)
            elif known_high == FALSE:
                result = self.given(low, known_low)
            else:
                result = self._node(top, self.given(low, known_low), self.given(high, known_high))
            self._simplified[formula, known] = result
        return result

    def on_lane(self, formula: Formula, lane: int, own: Variance = 0) -> Formula:
        """The formula as one rank sees it, with its own copy of each fact that varies as `own`."""
        if not self._variances[formula] & (RANK | own):
            return formula
        result = self._projections.get((formula, lane, own))
        if result is None:
            variable, low, high = self._nodes[formula]
            if variable < _LANE_BITS:
                result = self.on_lane(high if lane >> variable & 1 else low, lane, own)
            else:
                copy = variable + bool(self._variable_variances[variable] & own)
                result = self._node(
                    copy, self.on_lane(low, lane, own), self.on_lane(high, lane, own)
                )
            self._projections[formula, lane, own] = result
        return result

    def for_some_settings(self, formula: Formula) -> Formula:
        """Where some outcome of the facts that stay the same for a whole job makes it hold."""
        done: dict[Formula, Formula] = {FALSE: FALSE, TRUE: TRUE}

        def relax(current: Formula) -> Formula:
            if current not in done:
                variable, low, high = self._nodes[current]
                if self._variable_variances[variable] & (DIVERGENT | PER_PASS):
                    fact = self._node(variable, FALSE, TRUE)
                    done[current] = self.choose(fact, relax(high), relax(low))
                else:
                    done[current] = self.either(relax(low), relax(high))
            return done[current]

        return relax(formula)

    def by_default(self, formula: Formula) -> Formula:
        """What is left of the formula when every setting has its default value."""
        return self._settled(formula, self._defaults)

    def by_default_choices(self, formula: Formula) -> Formula:
        """As `by_default`, but an on/off flag, which exists to be switched, is left open."""
        return self._settled(formula, self._default_choices)

    def barring_errors(self, formula: Formula) -> Formula:
        return self._settled(formula, self._errors)

    def _settled(self, formula: Formula, truths: dict[int, bool]) -> Formula:
        done: dict[Formula, Formula] = {FALSE: FALSE, TRUE: TRUE}

        def settle(current: Formula) -> Formula:
            if current not in done:
                variable, low, high = self._nodes[current]
                if variable in truths:
                    done[current] = settle(high if truths[variable] else low)
                else:
                    done[current] = self._node(variable, settle(low), settle(high))
            return done[current]

        return settle(formula)
