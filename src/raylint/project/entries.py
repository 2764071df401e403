"""Chooses the files at which analysis starts, from their summaries.

Names are matched as words, without resolving them. That admits a few files too many, which
costs time and changes no finding.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from raylint.knowledge import ray_data
from raylint.knowledge.known import KNOWN, LAUNCH_WORDS
from raylint.project.files import FileStore
from raylint.project.graph import ImportGraph
from raylint.project.outline import WORD, outline_of_text
from raylint.project.summary import DATACLASS_WORD, Summary, builds_a_job, code_of
from raylint.source.syntax import without_prose

# These start with a literal, so that the search can skip ahead to it.
_DATA_ALIAS = re.compile(r"data(?<!\wdata)[ \t]+as[ \t]+(\w+)")
_IMPORTED_FROM_DATA = re.compile(r"ray\.data[\w.]* +import +(?:\([^)]*|.*)")
_DATASET_USE = re.compile(rf"\.\s*(?:{'|'.join(sorted(ray_data.TELLING_USES))})\s*\(")
_DATASET_PARAMETER = re.compile(r":\s*[\w.]*Dataset\b")
_PLAIN_DATACLASS = re.compile(r"^\s*(?:@[\w.]*dataclass\b|from .* import (?!.* as ).*)")
_DECORATOR = re.compile(r"@[\w.]+")
_TEST_FILE = re.compile(r"(?:test_\w*|\w*_test|conftest)\.py")
_TEST_CODE = re.compile(r"def test|pytest|unittest")
_RETIRED = re.compile("|".join(sorted(ray_data.RETIRED_WORDS)))

Found = TypeVar("Found")
Searches = dict[tuple[str, object], tuple[str, Any]]
"""By file and kind of search: the digest of the text that was searched last, and what was found."""


class Entry(NamedTuple):
    """A file to start from, with the imported names that lead to a job or to `report`."""

    path: str
    launchers: tuple[str, ...] = ()
    reporters: tuple[str, ...] = ()
    only_dataclasses: bool = False
    only_leads_to_ray: bool = False
    """True if it does not use Ray itself."""
    feeders: tuple[str, ...] = ()
    """The names, of Ray's or imported from the project, that lead to a Dataset."""
    may_launch: bool = True
    """False if it shows no sign of building a job, so that it is analysed after those that do."""
    is_a_test: bool = False
    """True for a test module that only leads to Ray."""
    called: tuple[str, ...] = ()
    """The keys of its functions that those others have run as a worker's."""

    @staticmethod
    def from_json(data: list[Any]) -> Entry:
        return Entry._make(tuple(each) if type(each) is list else each for each in data)


def find_entries(
    store: FileStore,
    summaries: Mapping[str, Summary],
    graph: ImportGraph,
    searches: Searches | None = None,
) -> list[Entry]:
    """`searches` is added to. With those of an earlier call, only changed files are read."""
    ray_files = [path for path, summary in summaries.items() if summary.uses_ray]
    texts = _Texts(store, {} if searches is None else searches)
    launchers = _leads(dict.fromkeys(ray_files, LAUNCH_WORDS), graph, texts)
    reporters = _leads(dict.fromkeys(ray_files, KNOWN.report_words), graph, texts)
    feeders = _feeders(summaries, graph, texts)
    makers = _dataclass_makers(summaries, graph, texts)
    entries = []
    for path, summary in sorted(summaries.items()):
        uses_ray = summary.uses_ray or (summary.uses_data and path in feeders)
        if uses_ray or path in launchers or path in reporters or path in feeders:
            to_job, to_report, to_data = (
                tuple(sorted(each.get(path, ()))) for each in (launchers, reporters, feeders)
            )
            may_launch = bool(to_job) or (summary.uses_ray and texts.search(path, builds_a_job))
            entry = Entry(path, to_job, to_report, False, not uses_ray, to_data, may_launch)
            if not uses_ray and _is_a_test(path, texts):
                entry = entry._replace(may_launch=False, is_a_test=True)
            entries.append(entry)
        elif summary.has_dataclass or path in makers:
            entries.append(Entry(path, only_dataclasses=True))
    return entries


def _is_a_test(path: str, texts: _Texts) -> bool:
    name = os.path.basename(path)
    return _TEST_FILE.fullmatch(name) is not None and texts.search(path, _is_for_a_test_runner)


def _is_for_a_test_runner(text: str) -> bool:
    return _TEST_CODE.search(text) is not None and "__main__" not in text


def _dataclass_makers(
    summaries: Mapping[str, Summary], graph: ImportGraph, texts: _Texts
) -> set[str]:
    """The files with a decorator from another file that may make a class a dataclass."""
    wrappers = (p for p, each in summaries.items() if each.has_dataclass)
    seeds = {p: frozenset({"dataclass"}) for p in wrappers if texts.search(p, _wraps_dataclass)}
    return {
        path
        for path, names in _leads(seeds, graph, texts).items()
        if not texts.search(path, outline_of_text)
        .leading_to(names)
        .isdisjoint(texts.search(path, _decorator_words))
    }


def _wraps_dataclass(text: str) -> bool:
    """Whether it does anything with the word but import it and decorate with it."""
    return bool(_uses_the_word(text) and _uses_the_word(without_prose(text)))


def _uses_the_word(text: str) -> bool:
    lines = (line for line in text.split("\n") if "dataclass" in line)
    return any(DATACLASS_WORD.search(_PLAIN_DATACLASS.sub("", line)) for line in lines)


def _decorator_words(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(" ".join(_DECORATOR.findall(text))))


def _feeders(
    summaries: Mapping[str, Summary], graph: ImportGraph, texts: _Texts
) -> dict[str, set[str]]:
    """For each file that works with Ray Data, the names that lead to a Dataset, if any do."""
    sources = {p: texts.search(p, _sources_in) for p, each in summaries.items() if each.uses_data}
    feeders = {
        path: set(names)
        for path, names in sources.items()
        if len(names) > 0 or texts.search(path, _is_checked_without_a_source)
    }
    for path, names in _leads(sources, graph, texts).items():
        if path in feeders or texts.search(path, _uses_a_dataset):
            feeders.setdefault(path, set()).update(names)
    return feeders


def _uses_a_dataset(text: str) -> bool:
    return _DATASET_USE.search(text) is not None


def _is_checked_without_a_source(text: str) -> bool:
    """Most such files only name Ray Data's types."""
    is_given_one = _DATASET_PARAMETER.search(text) or "preprocessor" in text
    return bool(_RETIRED.search(text) or (is_given_one and _DATASET_USE.search(text)))


def _sources_in(text: str) -> frozenset[str]:
    """Their names are common ones, so they count only as members of Ray Data."""
    named = _IMPORTED_FROM_DATA.findall(text)
    for module in {"data", *_DATA_ALIAS.findall(text)}:
        named += re.findall(rf"{module}(?<!\w{module})[\s\\]*\.[\s\\]*(\w+)", text)
    return frozenset(filter(ray_data.SOURCE_WORD.fullmatch, WORD.findall(" ".join(named))))


class _Texts:
    def __init__(self, store: FileStore, searches: Searches) -> None:
        self._store, self._searches = store, searches

    def search(self, path: str, search: Callable[[str], Found]) -> Found:
        digest, known = self._store.digest(path), self._searches.get((path, search))
        if known is None or known[0] != digest:
            try:
                text = code_of(self._store, path)
            except OSError:
                text = ""
            known = self._searches[path, search] = digest, search(text)
        found: Found = known[1]
        return found


def _leads(
    seeds: Mapping[str, frozenset[str]], graph: ImportGraph, texts: _Texts
) -> dict[str, set[str]]:
    """For each file that has any, the names from other files that lead to those files' seeds."""
    imported: dict[str, set[str]] = {}
    pending = list(seeds)
    while pending:
        path = pending.pop()
        importers = [each for each in graph.importers(path) if each != path]
        if not importers:
            continue
        known = imported.get(path, set()) | seeds.get(path, frozenset())
        exported = texts.search(path, outline_of_text).leading_to(known)
        for importer in importers if exported else ():
            outline = texts.search(importer, outline_of_text)
            used = exported if outline.has_star_import else exported & outline.words
            if not used <= imported.get(importer, set()):
                imported.setdefault(importer, set()).update(used)
                pending.append(importer)
    return imported
