"""Which files may import which, from their summaries."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping

from raylint.project.summary import CHANGES_PATH, Summary


class ImportGraph:
    """It has every edge that the import resolver could find, and a few more."""

    def __init__(self, summaries: Mapping[str, Summary], root: str) -> None:
        self._summaries = summaries
        self._root = root
        self._by_name: dict[str, list[str]] = defaultdict(list)
        """The importers of each dotted name; a relative import's name is made a path."""
        for path, summary in summaries.items():
            for name in summary.imported.split():
                self._by_name[_as_path(name, path) if name[0] == "." else name].append(path)

    def importers(self, path: str) -> list[str]:
        module = path.removesuffix(".py").removesuffix(f"{os.sep}__init__")
        found = list(self._by_name.get(module, ()))
        folder, name = os.path.split(module)
        while True:
            found += (each for each in self._by_name.get(name, ()) if self._is_root(folder, each))
            if len(folder) < len(self._root) or folder == os.path.dirname(folder):
                return found
            folder, package = os.path.split(folder)
            name = f"{package}.{name}"

    def _is_root(self, folder: str, importer: str) -> bool:
        """Whether the importer's absolute imports may start from the folder."""
        return (
            os.path.join(folder, "__init__.py") not in self._summaries
            or folder in (self._root, os.path.join(self._root, "src"))
            or importer.startswith(folder + os.sep)
            or CHANGES_PATH in self._summaries[importer].imported
        )

    def with_importers(self, paths: Iterable[str]) -> set[str]:
        """The files, and all that import one of them through any number of others."""
        found = set(paths)
        pending = list(found)
        while pending:
            new = set(self.importers(pending.pop())) - found
            found |= new
            pending += new
        return found


def _as_path(relative_name: str, importer: str) -> str:
    name = relative_name.lstrip(".")
    folder = importer
    for _ in range(len(relative_name) - len(name)):
        folder = os.path.dirname(folder)
    return os.path.join(folder, *name.split(".")) if name else folder
