"""Finds the project file that an import names."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from raylint.knowledge.known import ALWAYS_OUTSIDE, WELL_KNOWN


class ModuleLocation(NamedTuple):
    """A module has a `path`, a namespace package has `folders`, and a package has both."""

    path: str | None
    folders: tuple[str, ...]


class ImportResolver:
    def __init__(self, is_file: Callable[[str], bool], is_folder: Callable[[str], bool]) -> None:
        self._is_file = is_file
        self._is_folder = is_folder

    def top_level(self, name: str, importer: str, roots: Sequence[str]) -> list[ModuleLocation]:
        """What `import name` may mean, best first. Empty for an outside package."""
        if name in ALWAYS_OUTSIDE:
            return []
        if name in WELL_KNOWN:
            # `pkg/lightning.py` is not what `import lightning` means inside `pkg`.
            roots = [root for root in roots if not self._is_file(os.path.join(root, "__init__.py"))]
        found = [self.within([root], name) for root in roots]
        modules = [each for each in found if each and each.path and each.path != importer]
        folders = [each.folders[0] for each in found if each and not each.path]
        if folders and name not in WELL_KNOWN:
            modules.append(ModuleLocation(None, tuple(folders)))
        return modules

    def within(self, folders: Sequence[str], name: str) -> ModuleLocation | None:
        portions = []
        for folder in folders:
            stem = os.path.join(folder, name)
            is_folder = self._is_folder(stem)
            if is_folder and self._is_file(init := os.path.join(stem, "__init__.py")):
                return ModuleLocation(init, (stem,))
            if self._is_file(stem + ".py"):
                return ModuleLocation(stem + ".py", ())
            if is_folder:
                portions.append(stem)
        return ModuleLocation(None, tuple(portions)) if portions else None

    def package_of(self, importer: str, level: int) -> ModuleLocation:
        """The package that `level` leading dots name."""
        folder = importer
        for _ in range(level):
            folder = os.path.dirname(folder)
        init = os.path.join(folder, "__init__.py")
        return ModuleLocation(init if self._is_file(init) else None, (folder,))
