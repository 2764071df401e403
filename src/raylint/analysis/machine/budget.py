"""Keeps the machine's work in proportion to the size of the code.

Calls are followed anew at every call site, which is exponential on a deep and wide call graph.
So each function gets an allowance, after which its calls give an unknown value.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

MAX_CALL_DEPTH = 400
_CALLS_ALWAYS_FOLLOWED = 6
_STEPS_PER_FUNCTION = 20_000
_STEPS_TO_FIND_A_JOB = 15_000
_STEPS_PER_ENTRY = 150_000
_STEPS_PER_CHARACTER = 3
_CHARACTERS_PARSED_IN_A_STEP = 20


class Budget:
    """It starts small: in a large project, most files that may lead to a job do not."""

    def __init__(self, entry_text: str) -> None:
        self._allowed = _STEPS_TO_FIND_A_JOB
        self._in_full = _STEPS_PER_ENTRY + _STEPS_PER_CHARACTER * len(entry_text)
        self.steps = 0
        self._calls: Counter[Hashable] = Counter()
        self._spent: Counter[Hashable] = Counter()

    @property
    def is_spent(self) -> bool:
        return self.steps > self._allowed

    def grant_a_try(self) -> None:
        """For a function that is run only because it may lead to a job."""
        self._allowed = min(self._in_full, self.steps + _STEPS_TO_FIND_A_JOB)

    def grant_in_full(self) -> None:
        self._allowed = self._in_full

    def charge_for_parsing(self, text: str) -> None:
        self.steps += len(text) // _CHARACTERS_PARSED_IN_A_STEP

    def admits(self, account: Hashable) -> bool:
        self._calls[account] += 1
        is_cheap = self._spent[account] < _STEPS_PER_FUNCTION
        return (is_cheap or self._calls[account] <= _CALLS_ALWAYS_FOLLOWED) and not self.is_spent

    def charge(self, account: Hashable, since: int) -> None:
        self._spent[account] += self.steps - since
