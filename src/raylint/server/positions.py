"""Places in a text, counted as the editor chose to: in UTF-8, UTF-16 or UTF-32 code units."""

from __future__ import annotations

from lsprotocol import types

from raylint.findings import Position
from raylint.source.document import Cell

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Lines:
    def __init__(self, text: str, encoding: str) -> None:
        self._cell = Cell(None, text, 0)
        self._codec, self._unit = _CODECS[encoding]

    def _width(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit

    def offset_of(self, position: types.Position) -> int:
        """A place past the end of a line, or of the text, stands for that end."""
        if position.line >= len(self._cell.lines):
            return len(self._cell.source)
        offset, left = self._cell.line_starts[position.line], position.character
        for character in self._cell.lines[position.line]:
            if left <= 0:
                break
            offset, left = offset + 1, left - self._width(character)
        return offset

    def range_of(self, start: Position, end: Position) -> types.Range:
        return types.Range(self._position_of(start), self._position_of(end))

    def _position_of(self, place: Position) -> types.Position:
        row = min(place.row, len(self._cell.lines))
        line = self._cell.lines[row - 1]
        # raylint's columns do not count a byte-order mark, which some editors leave in the text.
        before = place.column - 1 + (row == 1 and line.startswith("\ufeff"))
        return types.Position(row - 1, self._width(line[:before]))
