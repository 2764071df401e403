"""A script or notebook as one Python text, with the way back to its cells and bytes."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from raylint.errors import UnreadableFile
from raylint.findings import Edit, Position, Span
from raylint.source.encoding import (
    Replacement,
    decode_source,
    replace_in_bytes,
    replace_in_text,
)

MAX_SOURCE_CHARACTERS = 5_000_000
LINE_END = re.compile(r"\r\n|\r|\n")


def is_notebook(path: str) -> bool:
    return path.endswith(".ipynb")


def is_databricks_script(text: str) -> bool:
    return text.startswith("# Databricks notebook source")


class Cell:
    """A notebook's code cell, or the whole of a script, whose `number` is None."""

    def __init__(self, number: int | None, source: str, start: int) -> None:
        self.number = number
        self.source = source
        self.start = start

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.source))]

    @cached_property
    def lines(self) -> list[str]:
        return LINE_END.split(self.source)

    def position(self, offset: int) -> Position:
        offset = min(offset, len(self.source))
        row = bisect_right(self.line_starts, offset)
        return Position(row, offset - self.line_starts[row - 1] + 1)

    def offset(self, position: Position) -> int:
        return self.line_starts[position.row - 1] + position.column - 1


class Document:
    """The decoded contents of a file. Raises UnreadableFile if there are none to be had."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self._decoded = decode_source(data)
        self.cells: list[Cell] = []
        if is_notebook(path):
            from raylint.source.notebook import code_cells

            start = 0
            for number, source in code_cells(self._decoded.text).items():
                self.cells.append(Cell(number, source, start))
                start += len(source) + 1
        else:
            self.cells.append(Cell(None, self._decoded.text, 0))
        if sum(len(cell.source) for cell in self.cells) > MAX_SOURCE_CHARACTERS:
            raise UnreadableFile(f"it has more than {MAX_SOURCE_CHARACTERS:,} characters of code")

    @cached_property
    def text(self) -> str:
        """The Python to analyse. A notebook's cells follow one another, with magics masked."""
        if not (is_notebook(self.path) or is_databricks_script(self._decoded.text)):
            return self._decoded.text
        from raylint.source.magics import as_python, databricks_as_python

        if not is_notebook(self.path):
            return databricks_as_python(self._decoded.text)
        return "".join(as_python(cell.source) + "\n" for cell in self.cells)

    def text_of(self, cell: Cell) -> str:
        return self.text[cell.start : cell.start + len(cell.source)]

    def _indent_taken_off(self, cell: Cell) -> str:
        """What the lines of a uniformly indented cell start with, and those of `text` do not."""
        if cell.number is None or not cell.source.lstrip("\r\n").startswith((" ", "\t")):
            return ""
        from raylint.source.magics import shared_indent

        text = self.text_of(cell)
        return "" if text == cell.source or text.isspace() else shared_indent(cell.source)

    def can_take(self, edit: Edit) -> bool:
        """False if it changes the lines of an indented cell, for which it has the wrong indent."""
        has_lines = LINE_END.search(edit.original + edit.content)
        return not (has_lines and self._indent_taken_off(self.cell(edit.span.cell)))

    @property
    def skipped_cells(self) -> list[Cell]:
        """Those that seem to hold Python, and of which `text` has nothing."""
        if not is_notebook(self.path):
            return []
        from raylint.source.magics import is_meant_as_python

        blank = (c for c in self.cells if self.text_of(c).isspace())
        return [cell for cell in blank if is_meant_as_python(cell.source)]

    def cell(self, number: int | None) -> Cell:
        return next(cell for cell in self.cells if cell.number == number)

    def cell_at(self, offset: int) -> Cell:
        return self.cells[bisect_right(self.cells, offset, key=lambda cell: cell.start) - 1]

    def span(self, start: int, end: int) -> Span:
        """The place of `text[start:end]`, cut off at the end of the cell in which it starts."""
        cell = self.cell_at(start)
        first, last = cell.position(start - cell.start), cell.position(end - cell.start)
        if indent := self._indent_taken_off(cell):
            first, last = (_indented(each, cell, indent) for each in (first, last))
        return Span(self.path, cell.number, first, last)

    def span_in_file(self, span: Span) -> Span:
        """The same place by the file's own lines, which in a notebook are those of its JSON."""
        if span.cell is None:
            return span
        from raylint.source.notebook import spelling_of

        cell, (whole, extents) = self.cell(span.cell), self._json
        offsets = cell.offset(span.start), cell.offset(span.end)
        start, end = spelling_of(whole.source, extents[span.cell], *offsets)
        return Span(self.path, None, whole.position(start), whole.position(end))

    @cached_property
    def _json(self) -> tuple[Cell, dict[int, tuple[int, int]]]:
        from raylint.source.notebook import source_extents

        return Cell(None, self._decoded.text, 0), source_extents(self._decoded.text)

    def source_at(self, span: Span) -> str:
        cell = self.cell(span.cell)
        return cell.source[cell.offset(span.start) : cell.offset(span.end)]

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file's bytes after edits that do not overlap.

        Raises ValueError if an edit does not find the text that it expects, or cannot be encoded.
        """
        by_cell: dict[int | None, list[Replacement]] = {}
        for edit in sorted(edits, key=lambda e: (e.span.start, e.span.end)):
            span, original, content = edit
            if self.source_at(span) != original or not self.can_take(edit):
                raise ValueError(f"line {span.start.row} does not hold the text to be replaced")
            cell = self.cell(span.cell)
            change = Replacement(cell.offset(span.start), cell.offset(span.end), content)
            by_cell.setdefault(span.cell, []).append(change)
        if not is_notebook(self.path):
            return replace_in_bytes(self.data, self._decoded, by_cell.get(None, []))
        from raylint.source.notebook import source_replacements

        sources = {
            number: replace_in_text(self.cell(number).source, changes)
            for number, changes in by_cell.items()
            if number is not None
        }
        changes = source_replacements(self._decoded.text, sources)
        return replace_in_bytes(self.data, self._decoded, changes)


def _indented(place: Position, cell: Cell, indent: str) -> Position:
    line = cell.lines[place.row - 1]
    shift = len(indent) if line.startswith(indent) else 0
    return Position(place.row, min(place.column + shift, len(line) + 1))
