"""attrs."""

from __future__ import annotations

from raylint.knowledge.library import Library, under

LIBRARY = Library(
    aliases={"attr": "attrs"},
    record_decorators=dict.fromkeys(
        under("attrs", "s attrs define mutable frozen dataclass"), "attrs"
    ),
    field_specifiers=under("attrs", "field ib"),
)
