"""Paths and users' text, made fit to print."""

from __future__ import annotations

import os

from raylint.findings import Finding, Span


def shown_path(path: str, base: str | None = None) -> str:
    """Relative to `base` or else to the working folder, if it is inside that."""
    prefix = os.path.join(base or os.getcwd(), "")
    if path.startswith(prefix):
        return path[len(prefix) :]
    return shown_path(path) if base else path


def printable(text: str) -> str:
    """Spells out control characters, which a terminal would otherwise obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def line_location(path: str, cell: int | None, row: int) -> str:
    name = printable(shown_path(path))
    # GitHub Actions takes a line that starts with "::" for a command.
    name = f"./{name}" if name.lstrip().startswith("::") else name
    return f"{name}:{row}" if cell is None else f"{name}:cell {cell}:{row}"


def location(span: Span) -> str:
    return f"{line_location(span.path, span.cell, span.start.row)}:{span.start.column}"


def message_with_cell(finding: Finding) -> str:
    """For the formats that know only a file's lines, which say nothing of a notebook's cells."""
    cell, row = finding.span.cell, finding.span.start.row
    return finding.message if cell is None else f"cell {cell}, line {row}: {finding.message}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
