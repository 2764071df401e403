"""Numbered source lines with labelled marks under them, in the manner of rustc."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from raylint.findings import Position
from raylint.output.terminal import BLUE, BOLD, Terminal, width_of
from raylint.output.text import printable

_WIDEST_LINE = 160
_MOST_ROWS_OF_A_MARK = 6
_CUT = "..."


class Mark(NamedTuple):
    start: Position
    end: Position
    symbol: str
    colour: str
    label: str = ""


def visible(source: str) -> str:
    return printable(source.replace("\t", "    "))


def gutter(terminal: Terminal, digits: int, row: int | None = None, bar: str = "|") -> str:
    return terminal.paint(f"{row or '':>{digits}} {bar}", BOLD, BLUE)


def room_beside(terminal: Terminal, digits: int) -> int:
    return (terminal.width or _WIDEST_LINE) - digits - len(" | ")


def cropped(text: str, left: int, room: int) -> str:
    """The `room` columns of the text from `left` on, with dots where code is cut off."""
    hides_right = width_of(text) > left + room
    hides_left = bool(left and text.strip())
    if not hides_left and not hides_right:
        return text
    first = left + len(_CUT) * hides_left
    last = left + room - len(_CUT) * hides_right
    kept, column = "", 0
    for character in text:
        start, column = column, column + width_of(character)
        if column > last:
            break
        if column > first or start >= first:
            kept += character if start >= first else " "
    return _CUT * hides_left + kept + _CUT * hides_right


def _lanes_of(marks: Sequence[Mark]) -> dict[Mark, int]:
    """A mark that spans several rows runs down the first free lane, left of the source."""
    lanes: dict[Mark, int] = {}
    for mark in marks:
        if mark.end.row > mark.start.row:
            taken = {lane for other, lane in lanes.items() if other.end.row >= mark.start.row}
            lanes[mark] = min(set(range(len(taken) + 1)) - taken)
    return lanes


class Excerpt:
    def __init__(
        self, source: Sequence[str], marks: Sequence[Mark], terminal: Terminal, digits: int
    ) -> None:
        self._source, self._terminal, self._digits = source, terminal, digits
        self._marks = sorted(marks, key=lambda mark: mark.start)
        self._lanes = _lanes_of(self._marks)
        self._lane_count = len(set(self._lanes.values()))
        self._open: set[Mark] = set()
        self._room = room_beside(terminal, digits) - 2 * self._lane_count
        self._rows = self._rows_to_show()
        self._indent = self._spare_indent()

    def lines(self) -> Iterator[str]:
        for index, row in enumerate(self._rows):
            if index and row > self._rows[index - 1] + 1:
                dots = self._terminal.paint(f"{_CUT:<{self._digits + 3}}", BOLD, BLUE)
                yield (dots + self._margin()).rstrip()
            yield from (line.rstrip() for line in self._row(row))

    def _rows_to_show(self) -> list[int]:
        rows: set[int] = set()
        for mark in self._marks:
            covered = range(mark.start.row, mark.end.row + 1)
            is_short = len(covered) <= _MOST_ROWS_OF_A_MARK
            rows.update(covered if is_short else [*covered[:2], *covered[-2:]])
        # Dots in place of one or two rows would save nothing.
        for row in sorted(rows):
            if row + 2 in rows or row + 3 in rows:
                rows.update((row + 1, row + 2))
        return sorted(rows)

    def _spare_indent(self) -> int:
        """The indentation that all the rows share, if they would not fit with it."""
        lines = [line for row in self._rows if (line := self._text(row)).strip()]
        if all(width_of(line) <= self._room for line in lines):
            return 0
        return min(len(line) - len(line.lstrip(" ")) for line in lines)

    def _text(self, row: int, column: int | None = None) -> str:
        line = self._source[row - 1] if row <= len(self._source) else ""
        return visible(line if column is None else line[: column - 1])

    def _column(self, position: Position) -> int:
        return max(width_of(self._text(*position)) - self._indent, 0)

    def _row(self, row: int) -> Iterator[str]:
        text = self._text(row)[self._indent :]
        starting = [mark for mark in self._marks if mark.start.row == row]
        ending = [mark for mark in reversed(self._lanes) if mark.end.row == row]
        focus = min((self._column(mark.start) for mark in starting), default=0)
        is_far = width_of(text) > self._room and focus > self._room // 2
        left = min(focus - self._room // 4, width_of(text) - self._room) if is_far else 0

        def column(position: Position) -> int:
            return min(max(self._column(position) - left, 0), self._room)

        flush = [m for m in starting if m in self._lanes and not self._text(*m.start).strip()]
        number = gutter(self._terminal, self._digits, row)
        yield f"{number} {self._margin(flush)}{cropped(text, left, self._room)}"
        self._open.update(flush)
        for mark in starting:
            first = min(column(mark.start), self._room - 1)
            if mark not in self._lanes:
                symbols = mark.symbol * max(column(mark.end) - first, 1)
                yield from self._labelled(self._margin() + " " * first, symbols, mark)
            elif mark not in flush:
                lead, line = self._corner(mark, " ", first)
                yield from self._labelled(lead, line, mark._replace(label=""))
                self._open.add(mark)
        for mark in ending:
            self._open.discard(mark)
            yield from self._labelled(*self._corner(mark, "|", column(mark.end) - 1), mark)

    def _margin(self, flush: Sequence[Mark] = (), lanes: int | None = None) -> str:
        cells = ["  "] * self._lane_count
        for mark in (*self._open, *flush):
            symbol = "/" if mark in flush else "|"
            cells[self._lanes[mark]] = f"{self._terminal.paint(symbol, BOLD, mark.colour)} "
        return "".join(cells[:lanes])

    def _corner(self, mark: Mark, turn: str, column: int) -> tuple[str, str]:
        """The line that leads from the mark's lane to a column, and what stands left of it."""
        lane = self._lanes[mark]
        length = 2 * (self._lane_count - lane) - 1 + column
        return self._margin(lanes=lane), f"{turn}{'_' * length}{mark.symbol}"

    def _labelled(self, lead: str, symbols: str, mark: Mark) -> Iterator[str]:
        terminal, bar = self._terminal, f"{gutter(self._terminal, self._digits)} "
        marked = bar + lead + terminal.paint(symbols, BOLD, mark.colour)
        label, width = printable(mark.label), terminal.width or _WIDEST_LINE
        if not label or width_of(f"{marked} {label}") <= width:
            yield f"{marked} {terminal.paint(label, BOLD, mark.colour)}"
            return
        yield marked
        below = bar + self._margin()
        lines = Terminal(width=width - width_of(below)).wrap(label)
        column = min(width_of(bar + lead), width - max(map(width_of, lines)))
        below += " " * (column - width_of(below))
        yield from (below + terminal.paint(line, BOLD, mark.colour) for line in lines)
