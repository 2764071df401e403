"""Typer."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, under

LIBRARY = Library(
    packages={"typer": Role.HELPER}, command_decorators=under("typer.Typer()", "command callback")
)
