"""Ends all that this process has started, for a sandbox without a process namespace."""

import contextlib
import ctypes
import os
import signal
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans():
    """So that a process whose parent has ended becomes a child of this one."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_all():
    while children := _children():
        for child in children:
            with contextlib.suppress(ProcessLookupError, ChildProcessError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _children():
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):
            if int((path / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                # This raises for any other process, should /proc be another namespace's.
                os.waitid(os.P_PID, int(path.name), os.WEXITED | os.WNOHANG | os.WNOWAIT)
                found.append(int(path.name))
    return found
