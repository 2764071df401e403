"""What the rest of a project has against a fix that is right for the job that asked for it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

from raylint.engine.results import EntryFinding, EntryResult, Need, RunResult
from raylint.findings import Edit


class Importers(Protocol):
    def __call__(self, path: str, whole_project: bool = False) -> Iterable[tuple[str, str]]:
        """The path and text of each other file that can import a file, or of all others."""


class Objections:
    def __init__(
        self,
        results: Mapping[str, EntryResult],
        runs: list[tuple[str, RunResult]],
        importers: Importers,
    ) -> None:
        self._runs = runs
        self._importers = importers
        self._results = results
        self._unchecked = {path for path, result in results.items() if result.internal_error}

    def to(self, found: EntryFinding) -> Iterator[str]:
        edits = set(found.finding.fix.edits if found.finding.fix else ())
        for path in sorted({edit.span.path for edit in edits}) if self._unchecked else ():
            for importer, _ in self._importers(path):
                if importer in self._unchecked:
                    yield f"{_named(importer)} imports this code, and could not be checked"
        for need in found.fix_needs:
            if need.function:
                yield from self._other_callers(need, edits)
            if need.pattern:
                yield from self._other_readers(need)

    def _other_callers(self, need: Need, edits: set[Edit]) -> Iterator[str]:
        for path, run in self._runs:
            sides = run.reached.get(need.function, 0)
            if sides & ~need.side:
                yield f"{_named(path)} also runs this code where the fix would be wrong"
            elif sides and need.entry and path != need.entry and not _wants_any(run, edits):
                yield f"{_named(path)} also runs this code, and needs it as it is"

    def _other_readers(self, need: Need) -> Iterator[str]:
        for path, text in self._importers(need.path, need.in_whole_project):
            # An importer that some entry loads has been followed, and its runs speak for it.
            if need.function and any(path in each.files for each in self._results.values()):
                continue
            if re.search(need.pattern, re.sub(need.allowed, "", text) if need.allowed else text):
                yield f"{_named(path)} may use what the fix would change"


def _wants_any(run: RunResult, edits: set[Edit]) -> bool:
    fixes = (each.finding.fix for each in run.findings)
    return any(fix is not None and not edits.isdisjoint(fix.edits) for fix in fixes)


def _named(path: str) -> str:
    return os.path.basename(path)


def is_exported(importers: Importers, path: str, name: str) -> bool:
    """Whether another file may take the name from this one."""
    folder, file = os.path.split(path)
    stem = os.path.basename(folder) if file == "__init__.py" else os.path.splitext(file)[0]
    module, word = re.escape(stem), re.escape(name)
    texts = [text.replace("\\\n", " ") for _, text in importers(path)]
    if any(re.search(rf"\b{module}\s+import\s*\*", text) for text in texts):
        return any(re.search(rf"(?<![\w.]){word}\b", text) for text in texts)
    for text in texts:
        aliases = "|".join([module, *re.findall(rf"\b{module}\s+as\s+(\w+)", text)])
        listed = rf"\b{module}\s+import\b(?:\s*\([^)]*|[^\n]*)\b"
        if re.search(rf"""(?:{listed}|\b(?:{aliases})(?:\s*\.\s*|,\s*["'])){word}\b""", text):
            return True
    return False
