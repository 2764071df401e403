"""tqdm."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role

LIBRARY = Library(packages={"tqdm": Role.READER}, aliases={"tqdm": "tqdm"})
