"""Finds the comments that silence findings: flake8's `noqa`, and `raylint: ignore[...]`."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import NamedTuple

from raylint.findings import Finding, Position, Span
from raylint.source.document import Cell, Document
from raylint.source.syntax import statement_rows, strings_and_comments

# The two patterns for noqa accept exactly what flake8 accepts.
_CODES = r"(?P<codes>(?:[A-Z]+[0-9]+(?:[,\s]+)?)+)"
NOQA = re.compile(rf"# noqa(?::\s?{_CODES})?", re.IGNORECASE)
_FILE_NOQA = re.compile(r"\s*# flake8[:=]\s*noqa", re.IGNORECASE)
IGNORE = re.compile(r"#\s*raylint:\s*ignore(?![\w-])(?:\s*\[(?P<codes>[^\]]*)(?P<closed>\])?)?")
_ANY = re.compile(r"noqa|raylint:", re.IGNORECASE)


class Suppression(NamedTuple):
    """One comment. With no `selectors` it silences everything on its `rows`."""

    span: Span
    rows: range
    selectors: tuple[str, ...] | None
    is_noqa: bool

    def hides(self, finding: Finding) -> bool:
        if finding.span.cell != self.span.cell or finding.span.start.row not in self.rows:
            return False
        return self.selectors is None or any(selects(each, finding) for each in self.selectors)


def selects(selector: str, finding: Finding) -> bool:
    return finding.code.startswith(selector) or finding.name == selector


def suppressions_in(document: Document) -> list[Suppression]:
    return [
        suppression
        for cell in document.cells
        if _ANY.search(cell.source)
        for suppression in _in_cell(document, cell)
    ]


def _in_cell(document: Document, cell: Cell) -> list[Suppression]:
    found = []

    def add(match: re.Match[str], offset: int, rows: range, is_noqa: bool) -> None:
        start = offset + match.start()
        codes = match.groupdict().get("codes")
        selectors = None if codes is None else tuple(re.findall(r"[^,\s]+", codes))
        end = start + len(match[0].rstrip())
        span = Span(document.path, cell.number, cell.position(start), cell.position(end))
        found.append(Suppression(span, rows, selectors, is_noqa))

    for start, line in zip(cell.line_starts, cell.lines, strict=True):
        # flake8 skips the whole file, even if codes follow.
        if whole_file := _FILE_NOQA.match(line):
            add(whole_file, start, range(1, len(cell.lines) + 1), is_noqa=True)
    groups, comments = joined_rows(cell)
    for rows in groups:
        start = cell.line_starts[rows[0] - 1]
        end = cell.offset(Position(rows[-1], len(cell.lines[rows[-1] - 1]) + 1))
        text = cell.source[start:end]
        if noqa := NOQA.search(text):
            add(noqa, start, rows, is_noqa=True)
    ours = {row: comment for row, comment in comments.items() if IGNORE.search(comment[0])}
    statements = statement_rows(document.text_of(cell)) if ours else []
    for row, comment in ours.items():
        for ignore in IGNORE.finditer(comment[0]):
            if ignore["codes"] is None or ignore["closed"]:
                rows = _rows_covered(cell, row, comment[0], statements)
                add(ignore, comment.start(), rows, is_noqa=False)
    return found


def _rows_covered(cell: Cell, row: int, comment: str, statements: list[range]) -> range:
    """Those of the statement that the comment is in or above, wherever a formatter moves it."""
    index = bisect_left(statements, row, key=lambda rows: rows[-1])
    if index < len(statements) and row in statements[index]:
        return statements[index]
    line = cell.lines[row - 1]
    # A line of code that was commented out, with its comment, does not speak of the next one.
    if index == len(statements) or line.lstrip() != comment or not IGNORE.match(comment):
        return range(row, row + 1)
    if _indent(line) > _indent(cell.lines[statements[index][0] - 1]):
        return range(row, row + 1)  # It ends the block above.
    while index + 1 < len(statements) and cell.lines[statements[index][0] - 1].lstrip()[0] == "@":
        index += 1
    return range(row, statements[index].stop)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def joined_rows(cell: Cell) -> tuple[list[range], dict[int, re.Match[str]]]:
    """The rows, grouped across backslashes and multi-line strings; and the comment on each."""
    comments = {}
    joined_to_next: set[int] = set()
    for match in strings_and_comments(cell.source):
        first = cell.position(match.start()).row
        if match[0][0] == "#":
            comments[first] = match
        else:
            joined_to_next.update(range(first, cell.position(match.end()).row))
    groups, first = [], 1
    for row, line in enumerate(cell.lines, 1):
        continues = row in joined_to_next or (line.endswith("\\") and row not in comments)
        if not continues or row == len(cell.lines):
            groups.append(range(first, row + 1))
            first = row + 1
    return groups, comments
