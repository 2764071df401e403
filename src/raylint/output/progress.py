"""A line on the terminal that says how far a long run has come, and is gone when it ends."""

from __future__ import annotations

import time
from typing import TextIO

_SILENT_SECONDS = 0.5
_SECONDS_BETWEEN_UPDATES = 0.1


class ProgressLine:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._due = time.monotonic() + _SILENT_SECONDS
        self._shown = ""

    def update(self, done: int, total: int) -> None:
        if done == total:
            self.clear()
        elif time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
            self._show(f"Analysed {done:,} of {total:,} files")

    def clear(self) -> None:
        if self._shown:
            self._show("")

    def _show(self, text: str) -> None:
        # The cursor is left at the start, so that whatever is printed next overwrites the line.
        self._stream.write(f"{text:<{len(self._shown)}}\r")
        self._stream.flush()
        self._shown = text
