"""Every change to an object, so that the objects can be put back as they were at any step."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from raylint.analysis.trace.values import MISSING, Unknown, next_serial

END_OF_TIME = sys.maxsize


@dataclass(eq=False, slots=True, repr=False)
class _Change:
    time: int
    target: dict[Hashable, Any] | Unknown
    key: Any
    other: Any
    """What the target does not hold now: the old value, or the new one while this is undone."""

    def swap(self) -> None:
        target, key, other = self.target, self.key, self.other
        if isinstance(target, Unknown):
            self.other = getattr(target, key)
            setattr(target, key, other)
            return
        self.other = target.get(key, MISSING)
        if other is MISSING:
            target.pop(key, None)
        else:
            target[key] = other


class Timeline:
    """Times are serial numbers, as those of steps and holders are."""

    def __init__(self) -> None:
        self._changes: list[_Change] = []
        self._undone = 0
        self.now = END_OF_TIME

    def note(self, target: dict[Hashable, Any] | Unknown, key: Hashable, old: object) -> None:
        """Called by the machine as it changes an entry of a dict, or a field of a value."""
        self._changes.append(_Change(next_serial(), target, key, old))

    def go_to(self, time: int) -> None:
        changes = self._changes
        made = len(changes) - self._undone
        while made and changes[made - 1].time > time:
            made -= 1
            changes[made].swap()
        while made < len(changes) and changes[made].time <= time:
            changes[made].swap()
            made += 1
        self._undone, self.now = len(changes) - made, time

    @contextmanager
    def at(self, time: int) -> Iterator[None]:
        before = self.now
        self.go_to(time)
        try:
            yield
        finally:
            self.go_to(before)
