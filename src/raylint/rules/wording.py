"""Phrases that several messages share."""

from __future__ import annotations

import re
from collections.abc import Iterable

_LEAST_LIKENESS = 0.75


def counted(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'' if number == 1 else 's'}"


def listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def misspelt(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` looks like a slip for. Two names that merely rhyme do not count."""
    from difflib import SequenceMatcher

    def likeness(choice: str) -> float:
        own, other = (re.findall(r"[^\W_]+", each.lower()) for each in (word, choice))
        ratio = SequenceMatcher(None, "".join(own), "".join(other)).ratio()
        is_part = bool(own and other) and (set(own) <= set(other) or set(other) <= set(own))
        return ratio if is_part or ratio >= _LEAST_LIKENESS else 0

    best = max(sorted(choices), key=likeness, default=None)
    return best if best is not None and likeness(best) else None


def or_did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A guess comes after the remedy that is right whatever was meant."""
    meant = misspelt(word, choices)
    return f' (or did you mean "{meant}"?)' if meant else ""
