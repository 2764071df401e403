"""pydantic and pydantic-settings."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role, under, words

LIBRARY = Library(
    packages={"pydantic": Role.HELPER},
    aliases=dict.fromkeys(("pydantic", "pydantic_settings"), "pydantic"),
    record_decorators={"pydantic.dataclass": "dataclass"},
    record_bases=dict.fromkeys(under("pydantic", "BaseModel BaseSettings"), "pydantic"),
    field_specifiers=words("pydantic.Field"),
    plainly_pickled_prefixes=words("pydantic."),
)
