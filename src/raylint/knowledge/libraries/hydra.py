"""Hydra. It has no role, since `instantiate` may hand its arguments to any code."""

from __future__ import annotations

from raylint.knowledge.library import Library

LIBRARY = Library(aliases={"hydra.utils": "hydra.utils"})
