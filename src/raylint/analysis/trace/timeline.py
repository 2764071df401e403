"""Every change to an object, so that the objects can be put back as they were at any step."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from raylint.analysis.trace.values import MISSING, Unknown, next_serial

END_OF_TIME = sys.maxsize


class Timeline:
    """Times are serial numbers, as those of steps and holders are."""

    def __init__(self) -> None:
        self._times: list[int] = []
        self._places: list[tuple[Any, Any]] = []
        self._others: list[Any] = []
        """What each place does not hold now: the old value, or the new one while that is undone."""
        self._undone = 0
        self.now = END_OF_TIME

    def note(self, target: dict[Hashable, Any] | Unknown, key: Hashable, old: object) -> None:
        """Called by the machine as it changes an entry of a dict, or a field of a value."""
        self._times.append(next_serial())
        self._places.append((target, key))
        self._others.append(old)

    def go_to(self, time: int) -> None:
        places, others = self._places, self._others
        made, wanted = len(places) - self._undone, bisect_right(self._times, time)
        self._undone, self.now = len(places) - wanted, time
        for index in range(made, wanted) if made <= wanted else range(made - 1, wanted - 1, -1):
            (target, key), other = places[index], others[index]
            if type(target) is Unknown:
                others[index] = getattr(target, key)
                setattr(target, key, other)
            elif other is MISSING:
                others[index] = target.pop(key, MISSING)
            else:
                others[index] = target.get(key, MISSING)
                target[key] = other

    @contextmanager
    def at(self, time: int) -> Iterator[None]:
        before = self.now
        self.go_to(time)
        try:
            yield
        finally:
            self.go_to(before)
