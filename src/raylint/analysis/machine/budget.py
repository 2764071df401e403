"""Keeps the machine's work in proportion to the size of the code.

Calls are followed anew at every call site, which is exponential on a deep and wide call graph.
So each function gets an allowance, after which its calls give an unknown value. When the whole
entry's allowance is spent, a job's functions are still followed once each.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

import libcst as cst

from raylint.analysis.trace.logic import Logic

MAX_CALL_DEPTH = 400
MAX_RECURSION = 24
_CALLS_ALWAYS_FOLLOWED = 6
_STEPS_PER_FUNCTION = 20_000
_STEPS_TO_FIND_A_JOB = 15_000
_STEPS_PER_ENTRY = 150_000
_STEPS_LEFT_FOR_A_JOB = 40_000
_CEILING_IN_ENTRIES = 3
_LOGIC_WORK_IN_A_STEP = 5
_STEPS_PER_CHARACTER = 3
_CHARACTERS_PARSED_IN_A_STEP = 20


class WorthMore(Exception):
    """A search that had to skip code has found a job, which deserves to be followed in full."""

    def __init__(self, start: cst.CSTNode) -> None:
        super().__init__()
        self.start = start


class Budget:
    """It starts small: in a large project, most files that may lead to a job do not."""

    def __init__(self, entry_text: str, logic: Logic) -> None:
        self._logic = logic
        self._allowed = _STEPS_TO_FIND_A_JOB
        self._in_full = max(_STEPS_PER_ENTRY, _STEPS_PER_CHARACTER * len(entry_text))
        self._ceiling = _CEILING_IN_ENTRIES * self._in_full
        self._most_for_a_try = self._in_full
        self._trying: cst.CSTNode | None = None
        self._has_refused = False
        self.steps = 0
        self._calls: Counter[Hashable] = Counter()
        self._spent: Counter[Hashable] = Counter()

    @property
    def used(self) -> int:
        return self.steps + self._logic.work // _LOGIC_WORK_IN_A_STEP

    @property
    def left(self) -> int:
        return self._allowed - self.used

    @property
    def is_spent(self) -> bool:
        return self.used > self._allowed

    def grant_a_try(self, start: cst.CSTNode | None, is_renewed: bool) -> None:
        """For code that is run only in search of a job. With a `start`, it can be redone."""
        self._trying, self._has_refused = start, False
        if is_renewed:
            self._allowed = min(self._most_for_a_try, self.used + _STEPS_TO_FIND_A_JOB)

    def grant_in_full(self) -> None:
        self._trying, self._allowed = None, self._in_full

    def grant_for_a_job(self) -> None:
        """However much its driver, or an earlier job, has used."""
        if self._trying is not None and self._has_refused:
            raise WorthMore(self._trying)
        # A file that holds one job may well hold another.
        self._trying, self._most_for_a_try = None, self._ceiling
        self._allowed = max(self._in_full, min(self.used + _STEPS_LEFT_FOR_A_JOB, self._ceiling))

    def charge_for_parsing(self, text: str) -> None:
        self.steps += len(text) // _CHARACTERS_PARSED_IN_A_STEP

    def admits_something_new(self, for_a_job: bool) -> bool:
        """A module, or a function's first call. These cost no more than the code's size."""
        self._has_refused |= self.is_spent
        return not self.is_spent or (for_a_job and self.used < self._ceiling)

    def admits(self, account: Hashable, for_a_job: bool) -> bool:
        self._calls[account] += 1
        if self._calls[account] == 1:
            return self.admits_something_new(for_a_job)
        is_cheap = self._spent[account] < _STEPS_PER_FUNCTION
        return (is_cheap or self._calls[account] <= _CALLS_ALWAYS_FOLLOWED) and not self.is_spent

    def charge(self, account: Hashable, since: int) -> None:
        self._spent[account] += self.used - since
