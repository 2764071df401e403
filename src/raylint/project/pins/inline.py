"""The pins that a script or notebook carries itself."""

from __future__ import annotations

import re
from collections.abc import Iterator

from raylint.errors import UnreadableFile
from raylint.knowledge.versions import Pin
from raylint.project.pins.formats import read_toml, without_comments
from raylint.project.pins.requirements import Mention, installed, overridden
from raylint.project.pins.sources import pin_at
from raylint.source.document import Cell, Document, is_notebook

_METADATA = r"(?m)^# /// script[ \t]*\n((?:#(?: .*)?\n)+?)# ///[ \t]*$"
_COMMAND_START = r"[ \t]*(?:[!%]|(?:pip|uv|conda|python)[\d.]*[ \t])"
_CELL_COMMAND = rf"(?m)^{_COMMAND_START}(?:.*\\\n)*.*"


def inline_pins(path: str, data: bytes) -> tuple[Pin, ...]:
    """From a PEP 723 block, or from a notebook's install commands."""
    signs = (b"install", b"uv add") if is_notebook(path) else (b"# MAGIC",)
    if not any(sign in data for sign in (b"# /// script", *signs)):
        return ()
    try:
        document = Document(path, data)
    except UnreadableFile:
        return ()
    pins: list[Pin] = []
    for original in document.cells:
        cell = Cell(original.number, "\n".join(original.lines), 0)
        pins += (pin_at(path, cell, each) for each in _declared(cell.source))
        pins = overridden(pins, (pin_at(path, cell, m) for m in _installed_by(cell)))
    return tuple(pins)


def _declared(source: str) -> Iterator[Mention]:
    if block := re.search(_METADATA, source):
        toml = re.sub(r"(?m)^#", " ", block[1])
        for each in read_toml(toml):
            yield each._replace(start=each.start + block.start(1), end=each.end + block.start(1))


def _installed_by(cell: Cell) -> Iterator[Mention]:
    text = cell.source
    if cell.number is None:
        # Databricks saves a notebook as a script, with its magics behind this mark.
        text = "\n".join(
            line.replace("# MAGIC", " " * 7, 1) if line.startswith("# MAGIC") else " " * len(line)
            for line in cell.lines
        )
    text = without_comments(text)
    for command in re.finditer(_CELL_COMMAND, text):
        for each in installed(command[0]):
            yield each._replace(start=each.start + command.start(), end=each.end + command.start())
