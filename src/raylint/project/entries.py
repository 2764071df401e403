"""Chooses the files at which analysis starts, from their summaries.

Names are matched as words, without resolving them. That admits a few files too many, which
costs time and changes no finding.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from raylint.knowledge.known import KNOWN, LAUNCH_WORDS
from raylint.project.files import FileStore
from raylint.project.graph import ImportGraph
from raylint.project.summary import Summary, code_of
from raylint.source.syntax import without_prose

_WORD = re.compile(r"\w+")
_TOP_LEVEL_STATEMENT = re.compile(r"\n(?=[^\s#)\]}])")
_DEFINITION = re.compile(r"(?:class|def|async def)[ \t]+(\w+)|(\w+)[ \t]*(?::[^=\n]*)?=")
_NESTED_DEFINITION = re.compile(r"^[ \t]+(?:class|def)[ \t]+(\w+)", re.MULTILINE)
_ALIAS = re.compile(r"\b(\w+)[ \t]+as[ \t]+(\w+)")


class Entry(NamedTuple):
    """A file to start from, with the imported names that lead to a job or to `report`."""

    path: str
    launchers: tuple[str, ...] = ()
    reporters: tuple[str, ...] = ()
    only_dataclasses: bool = False
    only_leads_to_ray: bool = False
    """True if it does not use Ray itself."""

    @staticmethod
    def from_json(data: list[Any]) -> Entry:
        path, launchers, reporters, *flags = data
        return Entry(path, tuple(launchers), tuple(reporters), *flags)


def find_entries(
    store: FileStore, summaries: Mapping[str, Summary], graph: ImportGraph
) -> list[Entry]:
    ray_files = [path for path, summary in summaries.items() if summary.uses_ray]
    outlines = _Outlines(store)
    launchers = _leads(LAUNCH_WORDS, ray_files, graph, outlines)
    reporters = _leads(KNOWN.report_words, ray_files, graph, outlines)
    entries = []
    for path, summary in sorted(summaries.items()):
        if summary.uses_ray or path in launchers or path in reporters:
            leads = (tuple(sorted(each.get(path, ()))) for each in (launchers, reporters))
            entries.append(Entry(path, next(leads), next(leads), False, not summary.uses_ray))
        elif summary.has_dataclass:
            entries.append(Entry(path, only_dataclasses=True))
    return entries


class _Outline(NamedTuple):
    words: frozenset[str]
    definitions: list[tuple[str, frozenset[str]]]
    """Each top-level name, with the words in its definition."""
    has_star_import: bool

    def leading_to(self, seeds: set[str]) -> set[str]:
        leads = seeds if self.has_star_import else seeds & self.words
        while new := {n for n, words in self.definitions if n not in leads and words & leads}:
            leads = leads | new
        return leads


class _Outlines(dict[str, _Outline]):
    def __init__(self, store: FileStore) -> None:
        self._store = store

    def __missing__(self, path: str) -> _Outline:
        try:
            text = without_prose(code_of(self._store, path))
        except OSError:
            text = ""
        definitions = [(alias, frozenset({name})) for name, alias in _ALIAS.findall(text)]
        all_words: set[str] = set()
        for statement in _TOP_LEVEL_STATEMENT.split(text):
            words = frozenset(_WORD.findall(statement))
            all_words |= words
            named = _DEFINITION.match(statement)
            names = [named[1] or named[2]] if named else _NESTED_DEFINITION.findall(statement)
            definitions += [(name, words) for name in names]
        self[path] = _Outline(frozenset(all_words), definitions, "import *" in text)
        return self[path]


def _leads(
    seeds: frozenset[str], ray_files: list[str], graph: ImportGraph, outlines: _Outlines
) -> dict[str, set[str]]:
    """For each file that has any, the names from other files that lead to one of the seeds."""
    imported: dict[str, set[str]] = {}
    direct = set(ray_files)
    pending = list(ray_files)
    while pending:
        path = pending.pop()
        importers = [each for each in graph.importers(path) if each != path]
        if not importers:
            continue
        known = imported.get(path, set()) | (seeds if path in direct else frozenset())
        exported = outlines[path].leading_to(known)
        for importer in importers if exported else ():
            outline = outlines[importer]
            used = exported if outline.has_star_import else exported & outline.words
            if not used <= imported.get(importer, set()):
                imported.setdefault(importer, set()).update(used)
                pending.append(importer)
    return imported
