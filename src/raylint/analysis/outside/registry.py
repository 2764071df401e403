"""The tables of models, by the usual name of what they model."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import Value

Model = Callable[[Machine, Call], Value | None]
"""Gives the call's result, or None to have it treated like a call with no model."""
AttributeModel = Callable[[Machine, Value], Value | None]
DecoratorModel = Callable[[Value, Arguments], Value]
"""Given the definition and the decorator's own arguments, gives what its name is bound to."""
SyncTest = Callable[[Call], bool | None]
"""Whether a call is a sync point; None to leave that to the library's record."""

Registered = TypeVar("Registered")


class Table(dict[str, Registered]):
    def register(self, *names: str | Iterable[str]) -> Callable[[Registered], Registered]:
        def add(entry: Registered) -> Registered:
            for group in names:
                for name in [group] if isinstance(group, str) else group:
                    if name in self:
                        raise ValueError(f"`{name}` has two models")
                    self[name] = entry
            return entry

        return add


CALLS: Table[Model] = Table()
PACKAGES: Table[Model] = Table()
"""For any call into a package that has no model of its own."""
ATTRIBUTES: Table[AttributeModel] = Table()
DECORATORS: Table[DecoratorModel] = Table()
SYNC_TESTS: Table[SyncTest] = Table()
"""By package."""

models = CALLS.register
