"""The one way in which analysis sees the file system."""

from __future__ import annotations

import contextlib
import errno
import hashlib
import os
import stat
from collections.abc import Mapping
from typing import NamedTuple

from raylint.source.encoding import decode_leniently

MAX_FILE_BYTES = 200_000_000
SOURCE_SUFFIXES = (".py", ".ipynb")


class Listing(NamedTuple):
    files: frozenset[str]
    folders: frozenset[str]
    links: frozenset[str]
    """The folders that are symbolic links."""
    error: str | None = None


def digest_of(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()[:20]


def relative_path(path: str, start: str = os.curdir) -> str:
    """With forward slashes. A file on another drive has none, and keeps its own path."""
    with contextlib.suppress(ValueError):
        path = os.path.relpath(path, start)
    return path.replace(os.sep, "/")


class FileStore:
    """The files of a run. `overlay` holds unsaved contents: standard input, or fixes on trial."""

    def __init__(self, overlay: Mapping[str, bytes] | None = None) -> None:
        self.overlay = dict(overlay or {})
        self._listings: dict[str, Listing] = {}
        self._digests: dict[str, str] = {}
        self.nearest: dict[tuple[str, object], str | None] = {}
        """By folder and test: the first folder on the way up whose listing passes it."""

    def with_overlay(self, overlay: Mapping[str, bytes]) -> FileStore:
        store = FileStore({**self.overlay, **overlay})
        store._listings, store.nearest = self._listings, self.nearest
        store._digests = {p: d for p, d in self._digests.items() if p not in overlay}
        return store

    def read(self, path: str) -> bytes:
        """Raises OSError, also for a pipe or device, on which a read could wait for ever."""
        if path in self.overlay:
            return self.overlay[path]
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise OSError(errno.EFBIG, f"Larger than {MAX_FILE_BYTES // 1_000_000} MB")
        with open(path, "rb", buffering=0) as file:
            return file.readall()

    def text(self, path: str) -> str | None:
        """The text of a file that is never written, or None if it cannot be read."""
        try:
            return decode_leniently(self.read(path))
        except OSError:
            return None

    def digest(self, path: str) -> str:
        if path not in self._digests:
            try:
                self._digests[path] = digest_of(self.read(path))
            except OSError as error:
                self._digests[path] = f"error {error.errno}"
        return self._digests[path]

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = _list(folder)
        return self._listings[folder]

    def is_file(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return name in self.listing(folder).files or path in self.overlay

    def is_folder(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return name in self.listing(folder).folders


def _list(folder: str) -> Listing:
    files: set[str] = set()
    folders: set[str] = set()
    links = set()
    problem = None
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                try:
                    is_folder = entry.is_dir()
                except OSError:  # A loop of symbolic links.
                    is_folder = False
                (folders if is_folder else files).add(entry.name)
                if is_folder and entry.is_symlink():
                    links.add(entry.name)
    except OSError as error:
        problem = error.strerror
    return Listing(frozenset(files), frozenset(folders), frozenset(links), problem)
