"""What raylint reports, as plain data."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

Applicability = Literal["safe", "unsafe"]


class Position(NamedTuple):
    """A row and a column, both counted from 1; columns count code points."""

    row: int
    column: int


class Span(NamedTuple):
    """A stretch of a file. In a notebook, rows count from the top of `cell`."""

    path: str
    cell: int | None
    start: Position
    end: Position


class Edit(NamedTuple):
    """Replaces the text in `span`, which must still be `original`, with `content`."""

    span: Span
    original: str
    content: str


class Fix(NamedTuple):
    """Edits, to one file or several, that are made together or not at all."""

    applicability: Applicability
    message: str
    edits: tuple[Edit, ...]


class Related(NamedTuple):
    """A second place that explains a finding."""

    span: Span
    message: str


class Finding(NamedTuple):
    """One hazard. `message` says what will happen and, after the last "; ", what to do."""

    code: str
    name: str
    message: str
    span: Span
    related: tuple[Related, ...] = ()
    fix: Fix | None = None


Place = tuple[str, Span]
"""A code and a span, which no two findings share."""


def place_of(finding: Finding) -> Place:
    return finding.code, finding.span


def reading_order(finding: Finding) -> tuple[str, int, Position, str]:
    span = finding.span
    return span.path, span.cell or 0, span.start, finding.code


def span_from_json(data: list[Any]) -> Span:
    path, cell, start, end = data
    return Span(path, cell, Position(*start), Position(*end))


def fix_from_json(data: list[Any] | None) -> Fix | None:
    if data is None:
        return None
    edits = tuple(Edit(span_from_json(where), old, new) for where, old, new in data[2])
    return Fix(data[0], data[1], edits)


def finding_from_json(data: list[Any]) -> Finding:
    """Undoes `json.dumps`, which writes named tuples as arrays."""
    code, name, message, span, related, fix = data
    causes = tuple(Related(span_from_json(where), label) for where, label in related)
    return Finding(code, name, message, span_from_json(span), causes, fix_from_json(fix))
