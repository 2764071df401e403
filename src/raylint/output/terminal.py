"""What a stream can show: colour, and lines of a certain width."""

from __future__ import annotations

import os
import re
import unicodedata
from typing import NamedTuple, TextIO

BOLD, DIM, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = "1", "2", "31", "32", "33", "34", "35", "36"

_NARROWEST = 40
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


class Terminal(NamedTuple):
    has_colour: bool = False
    width: int | None = None
    """None for a pipe or a file, whose lines are never wrapped."""

    def paint(self, text: str, *styles: str) -> str:
        if not (self.has_colour and text and styles):
            return text
        return f"\x1b[{';'.join(styles)}m{text}\x1b[0m"

    def wrap(self, text: str, first: str = "", rest: str = "") -> list[str]:
        """Breaks the text at spaces. `first` starts its first line, and `rest` each other one."""
        if self.width is None:
            return [first + text]
        word, *words = text.split(" ")
        lines = [first + word]
        for word in words:
            if width_of(f"{lines[-1]} {word}") <= self.width:
                lines[-1] += f" {word}"
            elif word:
                lines.append(rest + word)
        return lines


def terminal_of(stream: TextIO, colour: str = "auto") -> Terminal:
    is_terminal = stream.isatty()
    if colour != "auto":
        has_colour = colour == "always"
    elif os.environ.get("NO_COLOR"):
        has_colour = False
    else:
        is_forced = os.environ.get("FORCE_COLOR", "") not in ("", "0")
        has_colour = is_forced or (is_terminal and os.environ.get("TERM") != "dumb")
    return Terminal(has_colour, max(_columns(stream), _NARROWEST) if is_terminal else None)


def _columns(stream: TextIO) -> int:
    if (columns := os.environ.get("COLUMNS", "")).isdecimal():
        return int(columns)
    try:
        return os.get_terminal_size(stream.fileno()).columns or 80
    except OSError:
        return 80


def width_of(text: str) -> int:
    """The columns that the text takes: two for a wide character, none for an accent or a colour."""
    text = _COLOUR_CODE.sub("", text) if "\x1b" in text else text
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(each) in "WF" else 1
        for each in text
        if unicodedata.category(each) not in ("Mn", "Me")
    )
