"""Hydra."""

from __future__ import annotations

from raylint.knowledge.library import Library, words

LIBRARY = Library(command_decorators=words("hydra.main"))
