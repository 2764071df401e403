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
_STEPS_PER_ENTRY = 150_000
_STEPS_PER_CHARACTER = 3


class Budget:
    def __init__(self) -> None:
        self._allowed = _STEPS_PER_ENTRY
        self.steps = 0
        self._calls: Counter[Hashable] = Counter()
        self._spent: Counter[Hashable] = Counter()

    @property
    def is_spent(self) -> bool:
        return self.steps > self._allowed

    def allow_for(self, text: str) -> None:
        self._allowed += _STEPS_PER_CHARACTER * len(text)

    def admits(self, account: Hashable) -> bool:
        self._calls[account] += 1
        is_cheap = self._spent[account] < _STEPS_PER_FUNCTION
        return (is_cheap or self._calls[account] <= _CALLS_ALWAYS_FOLLOWED) and not self.is_spent

    def charge(self, account: Hashable, since: int) -> None:
        self._spent[account] += self.steps - since
