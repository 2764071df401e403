"""Finds the Python scripts that a line of shell runs, with their arguments and environment."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_PYTHON = re.compile(r"(?:.*/)?python[\d.]*")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_SUBSTITUTION = re.compile(r"\$\([^()]*\)|\$\{[^{}]*\}|`[^`]*`|\{\{.*?\}\}")
_REDIRECTION = re.compile(r"(?<=\s)[\d&]?(?:>>?|<)&?[ \t]*[^\s;&|'\"]+")
_COMMENT = re.compile(r"(?:^|(?<=\s))#[^\n'\"]*$|^[ \t]*#.*", re.MULTILINE)
_SEPARATORS = ";&|\n"
_PASSED_ON = re.compile(r"\$\{?[@*]\}?")
_OPTIONS_WITH_A_VALUE = ("-W", "-X")
_DEEPEST_SHELL = 3


class Invocation(NamedTuple):
    script: str
    """As it is written; for `python -m a.b`, `a/b.py`."""
    arguments: tuple[str, ...]
    environment: Mapping[str, str]
    folder: str
    """Where `cd` has led."""


def is_substituted(word: str) -> bool:
    """Whether a shell, make or a template puts something else in its place."""
    return "$" in word or "{{" in word


def simple_commands(text: str) -> Iterator[list[str]]:
    """The words of each. Raises ValueError for a quote that is not closed."""
    text = _PASSED_ON.sub("", _COMMENT.sub("", text).replace("\\\n", " "))
    text = _REDIRECTION.sub("", _SUBSTITUTION.sub("$_", text))
    lexer = shlex.shlex(text, posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    words: list[str] = []
    for word in [*lexer, ";"]:
        if not word or word.strip(_SEPARATORS):
            words.append(word)
        elif words:
            yield words
            words = []


def invocations(text: str, depth: int = _DEEPEST_SHELL) -> Iterator[Invocation]:
    """Raises ValueError, as `simple_commands` does."""
    exported: dict[str, str] = {}
    folder = ""
    for words in simple_commands(text):
        start = next((i for i, word in enumerate(words) if _starts_a_program(word)), len(words))
        assigned = {m[1]: m[2] for w in words[:start] if (m := _ASSIGNMENT.fullmatch(w))}
        if words[0] == "cd" and words[1:]:
            folder = os.path.join(folder, words[1])
        elif words[0] == "export":
            exported |= assigned
        elif words[0] != "echo":
            for found in _run_by(words[start:], depth):
                environment = {**exported, **assigned, **found.environment}
                yield found._replace(
                    environment=environment, folder=os.path.join(folder, found.folder)
                )


def _starts_a_program(word: str) -> bool:
    is_script = word.endswith(".py") and "=" not in word and " " not in word
    return is_script or bool(_PYTHON.fullmatch(word)) or os.path.basename(word) in ("bash", "sh")


def _run_by(words: list[str], depth: int) -> Iterator[Invocation]:
    for index, word in enumerate(words):
        rest = words[index + 1 :]
        if word in ("-c", "-lc"):
            if rest and depth and not _PYTHON.fullmatch(words[0]):
                yield from invocations(rest[0], depth - 1)
            return
        if word == "-m" and rest:
            yield Invocation(f"{rest[0].replace('.', '/')}.py", _given(rest[1:]), {}, "")
            return
        if word.endswith(".py"):
            yield Invocation(word, _given(rest), {}, "")
            return
        if index and not word.startswith("-") and words[index - 1] not in _OPTIONS_WITH_A_VALUE:
            return


def _given(words: list[str]) -> tuple[str, ...]:
    """`"$@"` leaves an empty word: what the user adds at run time overrides any default."""
    return tuple(words[:-1] if words[-1:] == [""] else words)
