"""Which of a file's top-level names lead to which words, by a search of its text."""

from __future__ import annotations

import re
from typing import NamedTuple

from raylint.source.syntax import without_prose

WORD = re.compile(r"\w+")
_TOP_LEVEL_STATEMENT = re.compile(r"\n(?=[^\s#)\]}])")
_DEFINITION = re.compile(r"(?:class|def|async def)[ \t]+(\w+)|(\w+)[ \t]*(?::[^=\n]*)?=")
_NESTED_DEFINITION = re.compile(r"^[ \t]+(?:class|def)[ \t]+(\w+)", re.MULTILINE)
_ALIAS = re.compile(r"\b(\w+)[ \t]+as[ \t]+(\w+)")
_HEADER = re.compile(r"def \w+\((?:[^()]|\([^()]*\))*\)[^:()]*:")
_ANNOTATION = re.compile(r"(?::|->)(?:[\w.| \t]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])+")


class TextOutline(NamedTuple):
    words: frozenset[str]
    definitions: list[tuple[str, frozenset[str]]]
    """Each top-level name, with the words in its definition."""
    has_star_import: bool

    def leading_to(self, seeds: set[str]) -> set[str]:
        leads = seeds if self.has_star_import else seeds & self.words
        while new := {n for n, words in self.definitions if n not in leads and words & leads}:
            leads = leads | new
        return leads


def outline_of_text(text: str) -> TextOutline:
    text = _HEADER.sub(_without_annotations, without_prose(text))
    aliases = _ALIAS.findall("\n".join(line for line in text.split("\n") if "as" in line))
    definitions = [(alias, frozenset({name})) for name, alias in aliases]
    all_words: set[str] = set()
    for statement in _TOP_LEVEL_STATEMENT.split(text):
        words = frozenset(WORD.findall(statement))
        all_words |= words
        named = _DEFINITION.match(statement)
        names = [named[1] or named[2]] if named else _NESTED_DEFINITION.findall(statement)
        definitions += [(name, words) for name in names]
    return TextOutline(frozenset(all_words), definitions, "import *" in text)


def _without_annotations(header: re.Match[str]) -> str:
    """They are never run, and in a framework they name nearly everything."""
    return (
        header[0] if "lambda" in header[0] or "{" in header[0] else _ANNOTATION.sub("", header[0])
    )
