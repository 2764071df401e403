"""OmegaConf."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role

LIBRARY = Library(packages={"omegaconf": Role.HELPER}, aliases={"omegaconf": "omegaconf"})
