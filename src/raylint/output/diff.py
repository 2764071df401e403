"""`--diff`: the changes that `--fix` would make."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterator

from raylint.output.excerpt import visible
from raylint.output.terminal import BOLD, CYAN, GREEN, RED, Terminal
from raylint.output.text import printable, shown_path
from raylint.source.document import Document

_COLOURS = {"+": (GREEN,), "-": (RED,), "@": (CYAN,)}


def patch(path: str, before: bytes, after: bytes) -> bytes:
    """In the file's own bytes, a notebook's JSON too, for `git apply -p0` and `patch -p0`."""
    name = _quoted(os.fsencode(shown_path(path).replace(os.sep, "/")))
    old, new = (re.findall(rb"[^\n]*\n|[^\n]+", data) for data in (before, after))
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in difflib.diff_bytes(difflib.unified_diff, old, new, name, name)
    )


def _quoted(name: bytes) -> bytes:
    """As git writes the name of a file."""
    escaped = re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%03o" % match[0][0], name)
    if escaped != name:
        return b'"%s"' % escaped
    return name + b"\t" if b" " in name else name


def render(path: str, before: bytes, after: bytes, terminal: Terminal) -> str:
    """For people to read: a notebook cell by cell, and nothing that a terminal would obey."""
    return "".join(f"{line}\n" for line in _lines(path, before, after, terminal))


def _lines(path: str, before: bytes, after: bytes, terminal: Terminal) -> Iterator[str]:
    for old, new in zip(Document(path, before).cells, Document(path, after).cells, strict=True):
        name = printable(shown_path(path)) + ("" if old.number is None else f":cell {old.number}")
        lines = difflib.unified_diff(old.lines, new.lines, name, name, lineterm="")
        for index, line in enumerate(lines):
            styles = (BOLD,) if index < 2 else _COLOURS.get(line[0], ())
            yield terminal.paint(visible(line), *styles)
