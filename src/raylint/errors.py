"""The errors that raylint raises on purpose."""

from __future__ import annotations

from collections.abc import Iterable


class RaylintError(Exception):
    """raylint cannot do what was asked: a wrong option, bad settings, a missing path."""


class UnreadableFile(Exception):
    """A file cannot be analysed. It becomes a RAY001 finding, and the run goes on."""

    def __init__(self, reason: str, row: int = 1, column: int = 1, cell: int | None = None):
        super().__init__(reason)
        self.reason = reason
        self.row = row
        self.column = column
        self.cell = cell


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that was most likely meant by `word`, if any is close."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.55)
    return by_lower_case[matches[0]] if matches else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    match = nearest(word, choices)
    return f"; did you mean `{match}`?" if match else ""


def because_of(bug: Exception) -> str:
    import traceback

    where = traceback.extract_tb(bug.__traceback__)[-1]
    problem = f"{type(bug).__name__}: {bug} (in {where.name}, line {where.lineno})"
    return f"because of a bug in raylint: {problem}"
