"""Replaces a user's file so that, whatever happens, it holds either the old or the new bytes."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
import tempfile


class FileChanged(OSError):
    """Someone else wrote the file after raylint read it."""


def replace_file(path: str, expected: bytes, new: bytes) -> None:
    """Keeps the mode and owner, and writes through a symbolic link. Raises OSError."""
    target = os.path.realpath(path)
    status = os.stat(target)
    # A rename would succeed on a read-only file, against its owner's wish.
    if not os.access(target, os.W_OK) or not status.st_mode & 0o222:
        raise PermissionError(errno.EACCES, "it is read-only")
    handle, draft = tempfile.mkstemp(prefix=".raylint-", dir=os.path.dirname(target))
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(file.fileno())
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):
                os.chown(draft, status.st_uid, status.st_gid)
        os.chmod(draft, stat.S_IMODE(status.st_mode))
        with open(target, "rb") as current:
            if current.read() != expected:
                raise FileChanged(errno.ESTALE, "it changed while raylint was running")
        os.replace(draft, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise
