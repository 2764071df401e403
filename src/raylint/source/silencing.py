"""Writes the comments that silence findings, and only where a comment changes nothing else."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from raylint.errors import UnreadableFile
from raylint.findings import Edit, Finding, Position, Span
from raylint.source.document import Cell, Document
from raylint.source.stack import on_deep_stack
from raylint.source.suppressions import IGNORE, NOQA, joined_rows, suppressions_in
from raylint.source.syntax import excess, parse_with_cpython


def silencing_edits(document: Document, findings: Iterable[Finding], as_noqa: bool) -> list[Edit]:
    """One for each line with findings that can take a comment."""
    by_line: dict[tuple[Cell, range], list[Finding]] = defaultdict(list)
    layout_of = cache(joined_rows)
    for finding in findings:
        cell = document.cell(finding.span.cell)
        rows = next(each for each in layout_of(cell)[0] if finding.span.start.row in each)
        by_line[cell, rows].append(finding)
    code = _code_of(document)

    def edit_for(line: tuple[Cell, range], as_noqa: bool) -> Edit:
        cell, rows = line
        codes = ", ".join(sorted({each.code for each in by_line[line]}))
        # The other rows end in a backslash, or inside a string.
        offset, text = _insertion(cell, rows[-1], layout_of(cell)[1].get(rows[-1]), codes, as_noqa)
        place = cell.position(offset)
        return Edit(Span(document.path, cell.number, place, place), "", text)

    edits = [edit_for(line, as_noqa) for line in by_line]
    if _is_sound(document, code, edits, [each for found in by_line.values() for each in found]):
        return edits
    edits = []
    for line, found in by_line.items():
        # Only a line's first `noqa` is read, even if that is in a string. Our own comment serves.
        tried = (edit_for(line, each) for each in dict.fromkeys((as_noqa, False)))
        if sound := next((e for e in tried if _is_sound(document, code, [e], found)), None):
            edits.append(sound)
    return edits


def _insertion(
    cell: Cell, row: int, comment: re.Match[str] | None, codes: str, as_noqa: bool
) -> tuple[int, str]:
    known = (NOQA if as_noqa else IGNORE).search(comment[0]) if comment else None
    if comment and known and (listed := (known["codes"] or "").rstrip(", \t")):
        return comment.start() + known.start("codes") + len(listed), f", {codes}"
    end = cell.offset(Position(row, len(cell.lines[row - 1].rstrip(" \t")) + 1))
    return end, f"  # noqa: {codes}" if as_noqa else f"  # raylint: ignore[{codes}]"


def _is_sound(
    before: Document, code: object, edits: Sequence[Edit], findings: Iterable[Finding]
) -> bool:
    try:
        after = Document(before.path, before.edited(edits))
    except (UnreadableFile, ValueError):
        return False
    # What is added to a magic is masked with it, and would become one of its arguments.
    is_in_python = all(after.text.count(e.content) > before.text.count(e.content) for e in edits)
    is_on_shebang = before.text.startswith("#!") and any(e.span.start.row == 1 for e in edits)
    comments = suppressions_in(after)
    return (
        is_in_python
        and not is_on_shebang
        and all(any(comment.hides(each) for comment in comments) for each in findings)
        and code is not None
        and _code_of(after) == code
    )


def _code_of(document: Document) -> object:
    """Equal for texts that differ only in comments and layout; None for one that does not parse."""
    return None if excess(document.text) else on_deep_stack(lambda: _tree_of(document))


def _tree_of(document: Document) -> object:
    try:
        return ast.dump(parse_with_cpython(document.text))
    except SyntaxError:  # It may be newer than the running Python.
        from raylint.source.parsing import ParsedFile

    try:
        nodes = ParsedFile(document).nodes
    except UnreadableFile:
        return None
    values = (getattr(node, "value", None) for node in nodes)
    return [*map(type, nodes), *(value for value in values if isinstance(value, str))]
