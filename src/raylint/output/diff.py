"""`--diff`: the changes that `--fix` would make."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from raylint.output.excerpt import visible
from raylint.output.hunks import hunks
from raylint.output.terminal import BOLD, CYAN, GREEN, RED, Terminal
from raylint.output.text import printable, shown_path
from raylint.source.document import Document

_COLOURS = {"+": (GREEN,), "-": (RED,), "@": (CYAN,)}


def patch(path: str, before: bytes, after: bytes) -> bytes:
    """In the file's own bytes, a notebook's JSON too, for `git apply -p0` and `patch -p0`."""
    name = _quoted(os.fsencode(shown_path(path).replace(os.sep, "/")))
    # Latin-1 has a character for every byte.
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", data.decode("latin-1")) for data in (before, after))
    body = "".join(
        line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
        for line in hunks(old, new)
    )
    return b"--- %s\n+++ %s\n%s" % (name, name, body.encode("latin-1")) if body else b""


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
        if old.source != new.source:
            yield from (terminal.paint(visible(f"{sign} {name}"), BOLD) for sign in ("---", "+++"))
            for line in hunks(old.lines, new.lines):
                yield terminal.paint(visible(line.removesuffix("\n")), *_COLOURS.get(line[0], ()))
