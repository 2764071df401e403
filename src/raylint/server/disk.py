"""What has been read from the disk, kept for as long as the disk still says the same."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from raylint.project.files import FileStore, Listing

_Stamp = tuple[int, int, int, int] | None


class Disk:
    """It looks for changes itself, since many editors watch no files, or only some."""

    def __init__(self) -> None:
        self.listings: dict[str, Listing] = {}
        self.digests: dict[str, str] = {}
        self._stamps: dict[str, _Stamp] = {}

    def watch(self, path: str) -> None:
        """Call it before reading, so that a change in between is not missed."""
        if path not in self._stamps:
            self._stamps[path] = _stamp_of(path)

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            for known in (self.listings, self.digests, self._stamps):
                known.pop(path, None)

    def forget_changes(self) -> bool:
        """Whether there were any."""
        changed = [path for path, stamp in self._stamps.items() if _stamp_of(path) != stamp]
        # A folder changes with each swap file and each save. Only its names count.
        has_changed = any(
            path not in self.listings or FileStore().listing(path) != self.listings[path]
            for path in changed
        )
        if has_changed:
            self.forget(changed)
        return has_changed


def _stamp_of(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class WatchedStore(FileStore):
    """The editor's buffers over the disk."""

    def __init__(self, overlay: Mapping[str, bytes], disk: Disk) -> None:
        super().__init__(overlay)
        self._disk = disk
        self._listings = disk.listings

    def with_overlay(self, overlay: Mapping[str, bytes]) -> FileStore:
        return WatchedStore({**self.overlay, **overlay}, self._disk)

    def read(self, path: str) -> bytes:
        if path not in self.overlay:
            self._disk.watch(path)
        return super().read(path)

    def digest(self, path: str) -> str:
        if path in self.overlay:
            return super().digest(path)
        if path not in self._disk.digests:
            self._disk.digests[path] = super().digest(path)
        return self._disk.digests[path]

    def listing(self, folder: str) -> Listing:
        self._disk.watch(folder)
        return super().listing(folder)
