"""Finds the Python files and notebooks under a folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from raylint.errors import RaylintError
from raylint.project.files import SOURCE_SUFFIXES, FileStore, Listing
from raylint.project.git import Checkout, ignore_file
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


class _Ignores(NamedTuple):
    """What git passes over in one folder."""

    lists: tuple[Patterns, ...] = ()
    """The nearest first."""
    checkout: Checkout | None = None
    is_all: bool = False
    """True in an ignored folder, which is entered only for the files that are tracked."""

    def match(self, path: str, is_folder: bool) -> bool:
        if not self.lists:
            return self.is_all
        verdicts = (each.own_verdict(path, is_folder) for each in self.lists)
        return self.is_all or next((each for each in verdicts if each is not None), False)

    def is_tracked(self, path: str) -> bool:
        return self.checkout is not None and self.checkout.tracks(path)


class Discovery:
    def __init__(self, store: FileStore, settings: SettingsFinder) -> None:
        self._store = store
        self._settings = settings
        self._checkout = cache(lambda root: Checkout(store, root))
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
        return self.find(top, lambda name: name.endswith(SOURCE_SUFFIXES), enters, is_strict=True)

    def find(
        self,
        top: str,
        wants: Callable[[str], bool],
        enters: Callable[[Listing], bool],
        is_strict: bool = False,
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
            ignores = self._ignores_in(folder, ignores)
            try:
                by_default, excludes = self._settings.excludes(folder)
            except RaylintError:
                if is_strict:
                    raise
                # A search for manifests enters other projects, whose mistakes are their own.
                by_default, excludes = True, []
            excludes = [each for each in excludes if not _covers(each, top)]
            prefix = os.path.join(folder, "")
            for path in (prefix + name for name in listing.files if wants(name)):
                if any(each.verdict(path) for each in excludes):
                    continue
                if not ignores.match(path, is_folder=False) or ignores.is_tracked(path):
                    yield path
            skipped = _NEVER_SOURCE | _EXCLUDED_BY_DEFAULT if by_default else _NEVER_SOURCE
            for path in (prefix + name for name in listing.folders - listing.links - skipped):
                if any(each.verdict(path, is_folder=True) for each in excludes):
                    continue
                if not ignores.match(path, is_folder=True):
                    pending.append((path, ignores))
                elif ignores.is_tracked(path):
                    pending.append((path, ignores._replace(is_all=True)))

    def is_excluded(self, path: str, is_folder: bool = False) -> bool:
        folder = os.path.dirname(path)
        by_default, excludes = self._settings.excludes(folder)
        inside = path.removeprefix(project_root(self._store, folder).folder).split(os.sep)
        if by_default and _EXCLUDED_BY_DEFAULT.intersection(inside):
            return True
        return any(each.verdict(path, is_folder) for each in excludes)

    def _ignores_in(self, folder: str, above: _Ignores) -> _Ignores:
        listing = self._store.listing(folder)
        if is_repository(listing):
            above = _Ignores(self._checkout(folder).ignores, self._checkout(folder))
        if ".gitignore" not in listing.files:
            return above
        path, checkout = os.path.join(folder, ".gitignore"), above.checkout
        own = (
            checkout.patterns(folder, path) if checkout else ignore_file(self._store, folder, path)
        )
        return above._replace(lists=(own, *above.lists))

    def _ignores_above(self, top: str) -> _Ignores:
        """Those from the repository's root down to `top`, but for the lists that would hide it."""
        way = []
        for folder in folders_above(top):
            way.append(folder)
            if is_repository(self._store.listing(folder)):
                break
        else:
            return _Ignores()
        ignores = _Ignores()
        for folder, inner in pairwise(reversed(way)):
            ignores = self._ignores_in(folder, ignores)
            if ignores.match(inner, is_folder=True):
                kept = (each for each in ignores.lists if not each.own_verdict(inner, True))
                ignores = ignores._replace(lists=tuple(kept))
        return ignores


def _covers(excludes: Patterns, folder: str) -> bool:
    """Whether they leave out the folder, or (as `archive/**` does) whatever may be in it."""
    return bool(excludes.verdict(os.path.join(folder, "\0")))


def _is_environment(listing: Listing) -> bool:
    return "pyvenv.cfg" in listing.files or "conda-meta" in listing.folders
