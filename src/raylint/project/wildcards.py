"""Matches one path against the lines of a .gitignore file, exactly as git does.

pathspec lets a pattern for a folder also match all that is in it, which turns allow-lists such as
`*`, `!*/`, `!*.py` upside down. Git asks about each entry alone, as it walks.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

Matcher = Callable[[str, bool], bool | None]
"""Takes a relative path with forward slashes, and whether it is a folder."""

_PIECE = re.compile(r"\\.|\*+|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|.", re.DOTALL)
_MEMBER = re.compile(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_NOTHING = "(?!)"
_ANY_NAME, _ANY_FOLDERS = "[^/]*", "(?:[^/]+/)*"


@cache
def matcher(lines: tuple[str, ...], ignores_case: bool = False) -> Matcher:
    """It gives True for a match, False if a `!` line takes it back, else None."""
    rules = [_trimmed(line) for line in reversed(lines) if line.strip(" ") and line[0] != "#"]
    flags = re.DOTALL | (re.IGNORECASE if ignores_case else 0)

    @cache
    def combined(is_folder: bool, is_anchored: bool) -> tuple[re.Pattern[str], list[int]]:
        """One pattern for all such rules, and the number of the rule behind each of its groups."""
        globs = {
            number: glob.removesuffix("/")
            for number, glob in enumerate(rule.removeprefix("!") for rule in rules)
            if (is_folder or not glob.endswith("/")) and ("/" in glob[:-1]) == is_anchored
        }
        either = "|".join(f"{_translated(glob.removeprefix('/'))}()" for glob in globs.values())
        return re.compile(either or _NOTHING, flags), list(globs)

    def verdict(path: str, is_folder: bool) -> bool | None:
        matching = []
        for is_anchored, text in ((True, path), (False, path.rpartition("/")[2])):
            pattern, numbers = combined(is_folder, is_anchored)
            if (match := pattern.fullmatch(text)) and match.lastindex:
                matching.append(numbers[match.lastindex - 1])
        return not rules[min(matching)].startswith("!") if matching else None

    return verdict


def _trimmed(line: str) -> str:
    bare = line.rstrip(" ")
    is_escaped = (len(bare) - len(bare.rstrip("\\"))) % 2
    return line[: len(bare) + is_escaped]


def _translated(glob: str) -> str:
    parts: list[str] = []
    pieces = _PIECE.findall(glob)[::-1]
    starts_a_name = True
    while pieces:
        piece = pieces.pop()
        if piece.startswith("**") and starts_a_name and pieces[-1:] in ([], ["/"]):
            part = _ANY_FOLDERS if pieces and pieces.pop() else ".*"
            parts += [] if parts[-1:] == [part] else [part]
            continue
        starts_a_name = piece == "/"
        parts.append(_ANY_NAME if piece[0] == "*" else _one_character(piece))
    return "".join(parts)


def _one_character(piece: str) -> str:
    if piece in ("[", "\\", "[]", "[!]", "[^]"):
        return _NOTHING  # Git passes over a line that it cannot read.
    if piece[0] != "[":
        return "[^/]" if piece == "?" else re.escape(piece[-1])
    is_negated = piece[1] in "!^"
    members = ""
    for name, first, last in _MEMBER.findall(piece[1 + is_negated : -1]):
        if name and name not in _CLASSES:
            return _NOTHING
        members += _CLASSES.get(name) or re.escape(first)
        members += f"-{re.escape(last)}" if last > first else ""
    return f"(?!/)[{'^' * is_negated}{members}]"
