"""What the analysis did not follow, and why."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import NamedTuple

from raylint.analysis.trace.values import Holder, Value
from raylint.source.parsing import Site


class Why(enum.Enum):
    OUTSIDE = enum.auto()
    """Code that is not the project's takes over, which is a standing limit."""
    RECURSION = enum.auto()
    """The function has been followed, though not to every depth."""
    CALL_BUDGET = enum.auto()
    ROUGH_CONDITIONS = enum.auto()
    CONDITION_BUDGET = enum.auto()
    """A question about the trace was left open."""
    TOO_MANY_OPTIONS = enum.auto()
    TOO_DEEP = enum.auto()
    HANDED_OVER = enum.auto()
    """A library may call a function that makes the ranks meet."""
    FUNCTION_UNKNOWN = enum.auto()
    UNREADABLE = enum.auto()
    CONFIG = enum.auto()
    """The values in a config file or a manifest are not known."""
    COMMANDS = enum.auto()


class Gap(NamedTuple):
    site: Site
    why: Why
    reason: str
    subject: str = ""
    """The function or module that was too costly."""

    @property
    def is_given_up(self) -> bool:
        """Whether the project's own code went unchecked, which the user is always told."""
        return self.why not in (Why.OUTSIDE, Why.RECURSION)


@dataclass(eq=False, repr=False)
class Unseen:
    """The project's code that may run where the trace does not show it."""

    words: set[str] = field(default_factory=set)
    """Every name and attribute name in it."""
    is_open: bool = False
    """True if it leads to a module that was not read, and so may hold any word."""
    values: set[Value] = field(default_factory=set)
    """What it can get at."""
    owners: list[Holder] = field(default_factory=list)
    """The classes and modules among those, of which it can use the members that it names."""
