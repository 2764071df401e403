"""The Ray that is installed in a project's own `.venv`. Only its metadata is read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from raylint.knowledge.versions import Version
from raylint.project.files import FileStore
from raylint.project.roots import folders_above, repository_root

VENV = ".venv"
_METADATA_FOLDER = re.compile(r"ray-\d[^-]*\.dist-info")
_VERSION = re.compile(r"^Version: *(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?", re.MULTILINE)


def installed_ray(store: FileStore, folder: str) -> Version | None:
    """That of the nearest `.venv` on the way up. None if it has no Ray, or the remains of two."""
    top = repository_root(store, folder)
    for above in folders_above(folder):
        if VENV in store.listing(above).folders:
            versions = set(_versions_in(store, os.path.join(above, VENV)))
            return versions.pop() if len(versions) == 1 else None
        if above == top:
            break
    return None


def _versions_in(store: FileStore, venv: str) -> Iterator[Version]:
    unix = os.path.join(venv, "lib")
    homes = [os.path.join(unix, python) for python in store.listing(unix).folders]
    for home in (*homes, os.path.join(venv, "Lib")):
        packages = os.path.join(home, "site-packages")
        for name in filter(_METADATA_FOLDER.fullmatch, store.listing(packages).folders):
            if match := _VERSION.search(store.text(os.path.join(packages, name, "METADATA")) or ""):
                yield int(match[1]), int(match[2]), int(match[3] or 0)
