"""Names a finding by its code and its text, so that it is known again when lines move."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from raylint.findings import Finding, Position, Span
from raylint.source.document import LINE_END, Cell, Document
from raylint.source.syntax import strings_and_comments

Documents = Callable[[str], Document | None]

_DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)")
_LAYOUT = re.compile(r"[\s\\(),'\"]+")


class Identity(NamedTuple):
    code: str
    scope: str
    """The classes and functions around it, joined by dots."""
    source: str

    @property
    def essence(self) -> str:
        """The source, less all that a formatter may add, take away or respell."""
        return _LAYOUT.sub("", self.source).lower()


def identity_of(finding: Finding, documents: Documents) -> Identity:
    span, document = finding.span, documents(finding.span.path)
    if document is None or span.start == span.end:
        return Identity(finding.code, "", "")
    source = document.source_at(span)
    source = " ".join((_without_comments(source) or source).split())
    return Identity(finding.code, _scopes(document.cell(span.cell))[span.start.row - 1], source)


def span_in_file(span: Span, documents: Documents) -> Span:
    """For the formats that know only a file's lines, and nothing of a notebook's cells."""
    if span.cell is None:
        return span
    document, top = documents(span.path), Position(1, 1)
    return document.span_in_file(span) if document else Span(span.path, None, top, top)


def scopes_in(document: Document) -> set[str]:
    return {scope for cell in document.cells for scope in _scopes(cell)}


def _without_comments(source: str) -> str:
    for match in reversed([m for m in strings_and_comments(source) if m[0][0] == "#"]):
        source = source[: match.start()] + source[match.end() :]
    return source


@lru_cache(maxsize=8)
def _scopes(cell: Cell) -> list[str]:
    """The scope of each row, told by indentation, since a cached run parses nothing."""
    pieces, done = [], 0
    for match in strings_and_comments(cell.source):
        pieces += [cell.source[done : match.start()], "\n" * len(LINE_END.findall(match[0]))]
        done = match.end()
    around: list[tuple[int, str]] = []
    scopes, depth = [], 0
    for line in LINE_END.split("".join([*pieces, cell.source[done:]])):
        definition = _DEFINITION.match(line)
        # A magic's brackets need not balance, and no definition stands inside brackets.
        depth = 0 if definition else depth
        if line.strip() and depth <= 0:
            indent = len(line) - len(line.lstrip())
            around = [each for each in around if each[0] < indent]
            around += [(indent, definition[1])] if definition else []
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        scopes.append(".".join(name for _, name in around))
    return scopes
