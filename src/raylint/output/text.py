"""Paths and users' text, made fit to print."""

from __future__ import annotations

import os

from raylint.findings import Span


def shown_path(path: str) -> str:
    """Relative to the working folder, if it is inside it."""
    prefix = os.path.join(os.getcwd(), "")
    return path[len(prefix) :] if path.startswith(prefix) else path


def printable(text: str) -> str:
    """Spells out control characters, which a terminal would otherwise obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def location(span: Span) -> str:
    cell = "" if span.cell is None else f"cell {span.cell}:"
    return printable(f"{shown_path(span.path)}:{cell}{span.start.row}:{span.start.column}")
