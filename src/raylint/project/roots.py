"""Where a file's project and package begin."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from itertools import takewhile
from typing import NamedTuple

from raylint.project.files import FileStore, Listing

_MARKERS = frozenset({"pyproject.toml", "setup.py", "setup.cfg", ".git"})
SETTINGS_FILES = (".raylint.toml", "raylint.toml")
"""In one folder, the first outranks the second, and both outrank pyproject.toml."""
_REQUIREMENTS = frozenset({"requirements.txt", "environment.yml", "environment.yaml"})
_SHARED_FOLDERS = ("/tmp", "/private/tmp", "/var/tmp")


class Root(NamedTuple):
    folder: str
    is_marked: bool
    """False for a loose script's folder, which may be as large and unrelated as /tmp."""


@lru_cache(maxsize=4096)
def folders_above(folder: str) -> tuple[str, ...]:
    """The folder itself, then each one that holds it."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return tuple(folders)


def marks_a_project(listing: Listing) -> bool:
    markers = (_MARKERS & listing.files) | (_MARKERS & listing.folders)
    # Inside a package, setup.py is an ordinary module.
    return bool(markers - {"setup.py"} if "__init__.py" in listing.files else markers)


def _has_settings(listing: Listing) -> bool:
    return "__init__.py" not in listing.files and not listing.files.isdisjoint(SETTINGS_FILES)


def project_root(store: FileStore, folder: str) -> Root:
    # Settings for one folder of a project do not cut that folder off from the rest.
    marked = _nearest(store, folder, marks_a_project) or _nearest(store, folder, _has_settings)
    return Root(marked or package_parent(store, folder), is_marked=marked is not None)


def repository_root(store: FileStore, folder: str) -> str:
    """The top of the checkout; in a copy that has no `.git`, that of the project."""
    return _nearest(store, folder, is_repository) or project_root(store, folder).folder


def top_for_pins(store: FileStore, folder: str) -> str:
    """In an unpacked archive, the list of requirements may be all that marks the project."""
    if project_root(store, folder).is_marked:
        return repository_root(store, folder)
    own = package_parent(store, folder)
    listed = _nearest(store, own, _lists_requirements)
    return own if listed is None or listed in _SHARED_FOLDERS else listed


def _lists_requirements(listing: Listing) -> bool:
    return not _REQUIREMENTS.isdisjoint(listing.files)


def is_repository(listing: Listing) -> bool:
    return ".git" in listing.folders or ".git" in listing.files


def _nearest(store: FileStore, folder: str, test: Callable[[Listing], bool]) -> str | None:
    if (folder, test) not in store.nearest:
        # The home folder and the file system's root are too wide for a project.
        home = os.path.expanduser("~")
        narrow = (above for above in folders_above(folder)[:-1] if above != home)
        store.nearest[folder, test] = next((e for e in narrow if test(store.listing(e))), None)
    return store.nearest[folder, test]


def import_roots(store: FileStore, folder: str, extra: Iterable[str]) -> list[str]:
    """The folders in which an import in `folder` is looked for, in order."""
    root = project_root(store, folder).folder
    roots = [folder, package_parent(store, folder), root, os.path.join(root, "src")]
    roots += (match for pattern in extra for match in _folders_matching(store, pattern))
    # A script puts its own folder on the path, also if that is a package and holds this file.
    roots += takewhile(partial(is_package, store), folders_above(folder))
    return list(dict.fromkeys(roots))


def _folders_matching(store: FileStore, pattern: str) -> list[str]:
    parent, name = os.path.split(pattern)
    if "*" not in pattern:
        return [pattern]
    return [
        os.path.join(folder, match)
        for folder in _folders_matching(store, parent)
        for match in sorted(fnmatch.filter(store.listing(folder).folders, name))
    ]


def package_parent(store: FileStore, folder: str) -> str:
    """The folder from which the package that holds `folder` is imported."""
    return next(
        (above for above in folders_above(folder) if not is_package(store, above)),
        folder,
    )


def is_package(store: FileStore, folder: str) -> bool:
    return "__init__.py" in store.listing(folder).files
