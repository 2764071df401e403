"""PyYAML and ruamel.yaml."""

from __future__ import annotations

from raylint.knowledge.library import Library, Role

LIBRARY = Library(packages=dict.fromkeys(("yaml", "ruamel"), Role.READER))
