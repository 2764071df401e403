"""What one fix does and relies on, across all its files. The engine checks each part."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import libcst as cst

from raylint.analysis.trace.runs import Side
from raylint.findings import Edit
from raylint.source.parsing import ParsedFile, Site


class CannotFix(Exception):
    """The finding stands without a fix. The reason is shown to the user, after "no fix: "."""

    def __init__(self, reason: str = "the code is not in a shape that the fix knows") -> None:
        super().__init__(reason)
        self.reason = reason


class Replaced(NamedTuple):
    file: ParsedFile
    start: int
    end: int


class Confinement(NamedTuple):
    """Who may run a function that the fix changes."""

    side: Side
    callers: str
    """A pattern that finds the names through which other files can reach it."""
    is_private: bool


class Unread(NamedTuple):
    path: str
    pattern: str
    allowed: str = ""
    in_whole_project: bool = False


@dataclass
class Plan:
    edits: list[Edit] = field(default_factory=list)
    replaced: list[Replaced] = field(default_factory=list)
    quoted: list[Site] = field(default_factory=list)
    """The nodes whose text the fixer has read, and so may have copied."""
    deferred: list[Site] = field(default_factory=list)
    """The expressions that will run at another time, or another number of times."""
    guarded: list[Site] = field(default_factory=list)
    """The statements that will run only under a new condition."""
    accounted_for: set[cst.CSTNode] = field(default_factory=set)
    """The calls whose loss is the very point of the fix."""
    functions: dict[Site, Confinement] = field(default_factory=dict)
    unread: list[Unread] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """What could not be shown. Any of these makes the fix unsafe."""
