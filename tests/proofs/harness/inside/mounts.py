"""Gives each node of a cluster the disk of a machine of its own."""

import ctypes
import os
import subprocess
from pathlib import Path

from startup import ROOT

CLONE_NEWNS = 0x20000
_libc = ctypes.CDLL(None, use_errno=True)


def _check(status):
    if status:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _cover(folder, replacement):
    """The harness has left an empty folder in the replacement for each that must stay in sight."""
    for kept in replacement.iterdir():
        if kept.is_dir() and (folder / kept.name).is_dir():
            subprocess.run(["mount", "--bind", folder / kept.name, kept], check=True)
    subprocess.run(["mount", "--rbind", replacement, folder], check=True)


def mount_shared_volume():
    _cover(Path("/mnt"), Path(ROOT, "disks", "mnt"))


def mount_own_disk(node):
    """For this process and all that it starts. It must have no other thread yet."""
    _check(_libc.unshare(CLONE_NEWNS))
    _cover(Path("/tmp"), Path(ROOT, "disks", str(node), "tmp"))
    for name, own in (("home", "home"), ("tmp", "tmpdir")):
        _cover(Path(ROOT, name), Path(ROOT, "disks", str(node), own))


def share_disk_of(namespace):
    """Makes a fork see the files of the node whose process it stands for."""
    if os.fstat(namespace).st_ino != os.stat("/proc/self/ns/mnt").st_ino:
        _check(_libc.setns(namespace, CLONE_NEWNS))
    os.close(namespace)
