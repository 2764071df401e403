"""Which edits can be made together, and where they leave the rest of the text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from raylint.findings import Edit, Position, Span
from raylint.source.document import Cell, Document

Stretch = tuple[int, int]
"""Two offsets in a document's text."""


class Shift(NamedTuple):
    """An edit, as the offsets that it replaces and the length of what it writes."""

    start: int
    end: int
    length: int


def overlap(edits: Iterable[Edit]) -> bool:
    """Equal edits count as one. Two insertions at one place overlap, as their order is unknown."""
    spans = sorted(((e.span.path, e.span.cell or 0), e.span.start, e.span.end) for e in set(edits))
    return any(
        cell == next_cell and (next_start < end or start == end == next_start == next_end)
        for (cell, start, end), (next_cell, next_start, next_end) in pairwise(spans)
    )


def by_file(edits: Iterable[Edit]) -> dict[str, list[Edit]]:
    grouped = defaultdict(list)
    for edit in dict.fromkeys(edits):
        grouped[edit.span.path].append(edit)
    return grouped


def stretch_of(document: Document, span: Span) -> Stretch:
    cell = document.cell(span.cell)
    return cell.start + cell.offset(span.start), cell.start + cell.offset(span.end)


def shifts_of(document: Document, edits: Iterable[Edit]) -> list[Shift]:
    return sorted(Shift(*stretch_of(document, e.span), len(e.content)) for e in set(edits))


def written_by(shifts: Sequence[Shift]) -> Iterator[Stretch]:
    """Where each edit's own text lies afterwards."""
    growth = 0
    for start, end, length in shifts:
        yield start + growth, start + growth + length
        growth += length - (end - start)


def moved(stretch: Stretch, shifts: Sequence[Shift]) -> Stretch:
    """Where it lies afterwards, taking in the text of each edit that touches it."""
    first, last = stretch
    new_first, new_last = stretch
    for (start, end, _), (new_start, new_end) in zip(shifts, written_by(shifts), strict=True):
        if start < first:
            new_first = new_start if first < end else new_end + first - end
        if start <= last:
            new_last = new_end + max(last - end, 0)
    return new_first, new_last


def _line_changes(old: Cell, new: Cell) -> Iterator[tuple[str, int, int, int, int]]:
    def lines(cell: Cell) -> list[str]:
        return [cell.source[a:b] for a, b in pairwise([*cell.line_starts, len(cell.source)])]

    yield from SequenceMatcher(None, lines(old), lines(new), autojunk=False).get_opcodes()


def edits_between(before: Document, after: Document) -> list[Edit]:
    """Those that make the one of the other, each of whole lines."""
    edits = []
    for old, new in zip(before.cells, after.cells, strict=True):
        starts, new_starts = ([*each.line_starts, len(each.source)] for each in (old, new))
        for tag, first, last, new_first, new_last in _line_changes(old, new):
            if tag != "equal":
                start, end = starts[first], starts[last]
                span = Span(before.path, old.number, old.position(start), old.position(end))
                content = new.source[new_starts[new_first] : new_starts[new_last]]
                edits.append(Edit(span, old.source[start:end], content))
    return edits


def place_before(span: Span, before: Document, after: Document) -> Span:
    """The start of the line that became the span's, or of the one at which that was put in."""
    old, row = before.cell(span.cell), span.start.row - 1
    changes = _line_changes(old, after.cell(span.cell))
    _, first, last, new_first, _ = next(each for each in changes if row < each[4])
    place = Position(min(first + row - new_first, max(last - 1, first), len(old.lines) - 1) + 1, 1)
    return span._replace(start=place, end=place)
