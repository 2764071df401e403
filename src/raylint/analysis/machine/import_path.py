"""Follows additions to `sys.path`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.paths import known_text
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.values import Seq, Text, Unknown, Value, fixed, options_of
from raylint.source.parsing import Site

_WORKING_DIRECTORY = ("os.getcwd", "pathlib.Path.cwd", "os.path.abspath", "os.path.realpath")


def extend_import_path(m: Machine, added: Value, site: Site) -> None:
    """The working directory is not known, so a relative path is tried from each import root."""
    script = m.modules.main.file.path
    for folder in _folders(added):
        bases = m.modules.workspace.import_roots(script)
        roots = [os.path.normpath(os.path.join(base, folder)) for base in bases]
        m.modules.added_roots += roots
        is_by_driver = m.run.side is Side.DRIVER and m.run.importer is None
        if is_by_driver:
            m.modules.drivers_roots.update(dict.fromkeys(roots, site))
        else:
            m.modules.note_common_roots(roots)


def _folders(added: Value) -> Iterator[str]:
    """Those in a path, a list of paths, or a sum of lists."""
    values = list(options_of(added))
    values += [part for each in values if type(each) is Unknown for part in each.inputs]
    lists = (each for each in values if type(each) is Seq)
    for value in (added, *(item for each in lists for item in each.slots.values())):
        for path in options_of(value):
            if folder := known_text(path) or _below_working_directory(path):
                yield folder


def _below_working_directory(path: Value) -> str | None:
    start, *rest = path.parts if type(path) is Text and path.parts else [path]
    pieces = [fixed(piece) for piece in rest]
    is_there = start.made_by is not None and start.made_by.name in _WORKING_DIRECTORY
    return "." + "".join(pieces) if is_there and all(type(p) is str for p in pieces) else None
