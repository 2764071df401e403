"""click."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, under

LIBRARY = Library(
    packages={"click": Role.HELPER},
    aliases={"rich_click": "click"},
    command_decorators=under("click", "command group"),
)
