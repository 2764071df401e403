"""The patch that `--fix` would apply, in the files' own bytes so that `git apply` takes it."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterator

from raylint.output.text import printable, shown_path
from raylint.source.document import Document, is_notebook


def render(path: str, before: bytes, after: bytes) -> bytes:
    name = printable(shown_path(path))
    if not is_notebook(path):
        return b"".join(_patch(os.fsencode(name), before, after))
    cells = zip(Document(path, before).cells, Document(path, after).cells, strict=True)
    return b"".join(
        line
        for old, new in cells
        for line in _patch(
            os.fsencode(f"{name}:cell {old.number}"),
            *(f"{cell.source}\n".encode(errors="backslashreplace") for cell in (old, new)),
        )
    )


def _patch(name: bytes, before: bytes, after: bytes) -> Iterator[bytes]:
    old, new = (re.findall(rb"[^\n]*\n|[^\n]+", data) for data in (before, after))
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, name, name):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
