"""Replaces users' files so that, whatever happens, neither the old nor the new bytes are lost."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
import tempfile
from collections.abc import Mapping


class FileChanged(OSError):
    """Someone else wrote the file after raylint read it."""


class NotReplaced(Exception):
    def __init__(self, path: str, error: OSError) -> None:
        super().__init__(path, error)
        self.path, self.reason = path, error.strerror or str(error)


def replace_file(path: str, expected: bytes, new: bytes) -> None:
    """Keeps the mode, owner, extended attributes and links of both kinds. Raises OSError."""
    with _Replacement(path, expected, new) as replacement:
        replacement.prepare()
        replacement.commit()


def replace_files(
    contents: Mapping[str, tuple[bytes, bytes]], written: dict[tuple[int, int], bytes]
) -> None:
    """All of them or none, from the first bytes to the second. Raises NotReplaced.

    `written` is added to. It tells a second name for a file from one that someone else changed.
    """
    path, done = "", []
    try:
        with contextlib.ExitStack() as stack:
            pending = {}
            for path, (expected, new) in contents.items():
                if written.get(identity := _identity(path)) != new:
                    replacement = stack.enter_context(_Replacement(path, expected, new))
                    replacement.prepare()
                    pending[identity] = path, replacement
            for path, replacement in pending.values():
                replacement.commit()
                done.append(path)
    except BaseException as error:
        for each in done:
            with contextlib.suppress(OSError):
                replace_file(each, *reversed(contents[each]))
        if isinstance(error, OSError):
            raise NotReplaced(path, error) from error
        raise
    with contextlib.suppress(OSError):
        written.update((_identity(each), contents[each][1]) for each in done)


def _identity(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


class _Replacement(contextlib.AbstractContextManager["_Replacement"]):
    """The new bytes go to a draft beside the file, which then takes its name.

    A file that a draft cannot stand in for, as one with a second hard link, is overwritten. The
    draft stays until that is done, so a kill in the middle still leaves a whole copy.
    """

    def __init__(self, path: str, expected: bytes, new: bytes) -> None:
        self._target, self._expected, self._new = os.path.realpath(path), expected, new
        self._draft = ""
        self._is_in_place = False

    def __exit__(self, *_: object) -> None:
        if self._draft:
            with contextlib.suppress(OSError):
                os.unlink(self._draft)

    def prepare(self) -> None:
        status = os.stat(self._target)
        # A rename would succeed on a read-only file, against its owner's wish.
        if not os.access(self._target, os.W_OK) or not status.st_mode & 0o222:
            raise PermissionError(errno.EACCES, "it is read-only")
        folder = os.path.dirname(self._target)
        handle, self._draft = tempfile.mkstemp(prefix=".raylint-", dir=folder)
        _write(handle, self._new)
        self._is_in_place = status.st_nlink > 1 or not self._dress_draft(status)
        self._require_unchanged()

    def _dress_draft(self, status: os.stat_result) -> bool:
        """Whether the draft could be given all that the file has besides its bytes."""
        try:
            if hasattr(os, "chown"):
                os.chown(self._draft, status.st_uid, status.st_gid)
            for name in _attribute_names(self._target):
                os.setxattr(self._draft, name, os.getxattr(self._target, name))
            os.chmod(self._draft, stat.S_IMODE(status.st_mode))
        except OSError:
            return False
        # On macOS and Windows, Python cannot read a file's extended attributes to copy them.
        return hasattr(os, "listxattr")

    def _require_unchanged(self) -> None:
        with open(self._target, "rb") as current:
            if current.read() != self._expected:
                raise FileChanged(errno.ESTALE, "it changed while raylint was running")

    def commit(self) -> None:
        self._require_unchanged()
        if not self._is_in_place:
            os.replace(self._draft, self._target)
            self._draft = ""
            return
        handle, draft = _open_to_overwrite(self._target), self._draft
        try:
            _write(handle, self._new)
        except BaseException:
            self._draft = ""  # It is kept if the old bytes cannot be put back either.
            _write(_open_to_overwrite(self._target), self._expected)
            self._draft = draft
            raise


def _attribute_names(path: str) -> list[str]:
    try:
        return os.listxattr(path) if hasattr(os, "listxattr") else []
    except OSError as error:
        if error.errno == errno.ENOTSUP:
            return []
        raise


def _open_to_overwrite(path: str) -> int:
    return os.open(path, os.O_WRONLY | getattr(os, "O_BINARY", 0))


def _write(handle: int, data: bytes) -> None:
    with os.fdopen(handle, "wb") as file:
        file.write(data)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())
