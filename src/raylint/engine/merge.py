"""Settles what no single entry can know, and gives one finding for each code and place."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from raylint.engine.edits import overlap
from raylint.engine.results import EntryFinding, EntryResult, RunResult
from raylint.findings import Finding, Fix, Span

Importers = Callable[[str], Iterable[tuple[str, str]]]
"""Gives the path and text of each other file that can import a file."""


def standing_runs(results: Mapping[str, EntryResult]) -> list[tuple[str, RunResult]]:
    """Each entry's runs, less those of a function whose callers another run has found."""
    runs = [(path, run) for path, result in sorted(results.items()) for run in result.runs]
    roots = {run.root for _, run in runs}
    called: dict[str, int] = defaultdict(int)
    for _, run in runs:
        for function in roots.intersection(run.reached) - {run.root}:
            called[function or ""] |= run.answers_for
    return [(path, run) for path, run in runs if not called[run.root or ""] & run.side]


def merged_findings(
    results: Mapping[str, EntryResult],
    named: set[str],
    importers: Importers,
    companions: Callable[[str], Iterable[str]],
) -> tuple[list[Finding], list[Finding]]:
    """The findings in the named files or caused by their jobs; and those that are outranked."""
    runs = standing_runs(results)
    by_place: dict[tuple[str, Span], list[EntryFinding]] = defaultdict(list)
    wanted = set()
    for path, run in runs:
        for found in run.findings:
            place = (found.finding.code, found.finding.span)
            by_place[place].append(found)
            if not named.isdisjoint((path, found.job_file, found.finding.span.path)):
                wanted.add(place)
    unfixable = {key for _, run in runs for key in run.unfixable}
    objections = _Objections(results, runs, importers)
    findings, outranked = [], []
    for place, alike in by_place.items():
        standing = [found for found in alike if not found.is_outranked]
        pattern = alike[0].unless_nearby
        if place not in wanted or (
            pattern and any(re.search(pattern, text) for text in companions(place[1].path))
        ):
            continue
        if not standing:
            outranked.append(alike[0].finding)
            continue
        finding = standing[0].finding
        may_fix = standing[0].key not in unfixable and finding.span.path in named
        fix = _common_fix(alike) if may_fix else None
        findings.append(
            finding._replace(fix=fix and (None if any(map(objections.to, alike)) else fix))
        )
    return findings, outranked


def _common_fix(alike: list[EntryFinding]) -> Fix | None:
    """A fix must be right for every job that has the finding."""
    fixes = [found.finding.fix for found in alike if found.finding.fix is not None]
    edits = tuple(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
    if len(fixes) < len(alike) or overlap(edits):
        return None
    is_safe = all(fix.applicability == "safe" for fix in fixes)
    return Fix("safe" if is_safe else "unsafe", fixes[0].message, edits)


class _Objections:
    """What the rest of the project has against a fix."""

    def __init__(
        self,
        results: Mapping[str, EntryResult],
        runs: list[tuple[str, RunResult]],
        importers: Importers,
    ) -> None:
        self._results = results
        self._runs = runs
        self._importers = importers

    def to(self, found: EntryFinding) -> bool:
        if any(
            run.reached.get(function, 0) & ~side
            for function, _, side in found.fix_sides
            for _, run in self._runs
        ):
            return True
        unchecked = {path for path, result in self._results.items() if result.internal_error}
        if not (found.fix_sides or found.fix_forbids or unchecked):
            return False
        for path, text in self._importers(found.finding.span.path):
            if path in unchecked:
                return True
            for pattern, allowed in found.fix_forbids:
                if re.search(pattern, re.sub(allowed, "", text) if allowed else text):
                    return True
            # A caller that no entry leads to runs outside Ray altogether.
            is_analysed = any(path in each.files for each in self._results.values())
            names = (name for _, name, _ in found.fix_sides if name)
            if not is_analysed and any(re.search(rf"\b{name}\s*\(", text) for name in names):
                return True
        return False
