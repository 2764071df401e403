"""Finds the Python files and notebooks under a folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator

from raylint.errors import RaylintError
from raylint.project.files import SOURCE_SUFFIXES, FileStore, Listing
from raylint.project.patterns import Patterns
from raylint.project.roots import folders_above, is_repository, project_root
from raylint.project.settings import SettingsFinder

_NEVER_SOURCE = frozenset({".git", ".hg", ".svn", "__pycache__", ".raylint_cache"})
_EXCLUDED_BY_DEFAULT = frozenset(
    {
        *(".direnv", ".eggs", ".ipynb_checkpoints", ".mypy_cache", ".nox", ".pytest_cache"),
        *(".ruff_cache", ".tox", ".venv", "__pypackages__", "_build", "dist", "node_modules"),
        *("site-packages", "venv"),
    }
)


class Discovery:
    def __init__(self, store: FileStore, settings: SettingsFinder) -> None:
        self._store = store
        self._settings = settings
        self.unlistable: dict[str, str] = {}
        """The folders that could not be read, each with the reason."""

    def named_files(self, paths: Iterable[str], force_exclude: bool) -> list[str]:
        """The absolute paths of the files that the arguments stand for."""
        found: set[str] = set()
        for given in paths:
            path = os.path.abspath(given)
            is_folder = os.path.isdir(path)
            if not os.path.lexists(path) and path not in self._store.overlay:
                raise RaylintError(f"{given}: no such file or folder")
            if not (force_exclude and self.is_excluded(path, is_folder)):
                found.update(self.walk(path) if is_folder else [path])
        return sorted(found)

    def walk(self, top: str, enters: Callable[[Listing], bool] = bool) -> Iterator[str]:
        """`top` is walked even if it is ignored; a folder in it, only if `enters` its listing."""
        return self.find(top, lambda name: name.endswith(SOURCE_SUFFIXES), enters)

    def find(
        self, top: str, wants: Callable[[str], bool], enters: Callable[[Listing], bool]
    ) -> Iterator[str]:
        """As `walk`, for the files whose names it `wants`."""
        pending = [(top, self._ignores_above(top))]
        while pending:
            folder, ignores = pending.pop()
            listing = self._store.listing(folder)
            if listing.error:
                self.unlistable[folder] = listing.error
            if folder != top and (_is_environment(listing) or not enters(listing)):
                continue
            ignores = (*self._gitignore(folder), *(() if is_repository(listing) else ignores))
            by_default, excludes = self._settings.excludes(folder)
            excludes = [each for each in excludes if not each.verdict(top, is_folder=True)]
            prefix = os.path.join(folder, "")
            for name in listing.files:
                if wants(name) and _is_kept(prefix + name, False, ignores, excludes):
                    yield prefix + name
            skipped = _NEVER_SOURCE | _EXCLUDED_BY_DEFAULT if by_default else _NEVER_SOURCE
            for name in listing.folders - listing.links - skipped:
                if _is_kept(prefix + name, True, ignores, excludes):
                    pending.append((prefix + name, ignores))

    def is_excluded(self, path: str, is_folder: bool = False) -> bool:
        folder = os.path.dirname(path)
        by_default, excludes = self._settings.excludes(folder)
        inside = os.path.relpath(path, project_root(self._store, folder).folder).split(os.sep)
        if by_default and _EXCLUDED_BY_DEFAULT.intersection(inside):
            return True
        return any(each.verdict(path, is_folder) for each in excludes)

    def _gitignore(self, folder: str) -> tuple[Patterns, ...]:
        if ".gitignore" not in self._store.listing(folder).files:
            return ()
        text = self._store.text(os.path.join(folder, ".gitignore")) or ""
        return (Patterns(folder, tuple(text.splitlines())),)

    def _ignores_above(self, top: str) -> tuple[Patterns, ...]:
        """The .gitignore files between `top` and its repository's root, nearest first."""
        ignores: list[Patterns] = []
        for folder in folders_above(top):
            if folder != top:
                ignores += self._gitignore(folder)
            if is_repository(self._store.listing(folder)):
                return tuple(each for each in ignores if not each.verdict(top, is_folder=True))
        return ()


def _is_kept(
    path: str, is_folder: bool, ignores: tuple[Patterns, ...], excludes: list[Patterns]
) -> bool:
    if any(each.verdict(path, is_folder) for each in excludes):
        return False
    verdicts = (each.verdict(path, is_folder) for each in ignores)
    return not next((verdict for verdict in verdicts if verdict is not None), False)


def _is_environment(listing: Listing) -> bool:
    return "pyvenv.cfg" in listing.files or "conda-meta" in listing.folders
