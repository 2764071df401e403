"""Settles what no single entry can know, and gives one finding for each code and place."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from raylint.engine.edits import overlap
from raylint.engine.objections import Importers, Objections
from raylint.engine.results import EntryFinding, EntryResult, RunResult
from raylint.findings import Finding, Fix, Place, Span


def standing_runs(results: Mapping[str, EntryResult]) -> list[tuple[str, RunResult]]:
    """Each entry's runs, less those of a function whose callers another run has found."""
    runs = [(path, run) for path, result in sorted(results.items()) for run in result.runs]
    roots = {run.root for _, run in runs}
    callers: dict[str | None, list[RunResult]] = defaultdict(list)
    for _, run in runs:
        for function in roots.intersection(run.reached) - {run.root}:
            callers[function].append(run)
    return [(p, run) for p, run in runs if not any(_answers(c, run) for c in callers[run.root])]


def _answers(caller: RunResult, run: RunResult) -> bool:
    """One that was followed only in part may have stopped short of the run's own jobs."""
    if not caller.answers_for & run.side:
        return False
    builders = {job.files[:1] for job in caller.jobs}
    is_partial = any(job.is_partial for job in caller.jobs)
    return not is_partial or all(job.files[:1] in builders for job in run.jobs)


def merged_findings(
    results: Mapping[str, EntryResult],
    named: set[str],
    importers: Importers,
    companions: Callable[[str], Iterable[str]],
) -> tuple[list[Finding], list[Finding], dict[Place, str]]:
    """The findings in the named files or caused by their jobs, and those that are outranked.

    With them come the reasons for which fixes are withheld.
    """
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
    objections = Objections(results, runs, importers)

    def reasons_against(fix: Fix, alike: list[EntryFinding]) -> Iterator[str]:
        if alike[0].key in unfixable:
            yield "this code is right as it is for another job, or another call"
        for path in sorted({alike[0].finding.span.path, *(e.span.path for e in fix.edits)} - named):
            yield f"{os.path.basename(path)} is not among the files to check"
        for found in alike:
            yield from objections.to(found)

    findings, outranked, withheld = [], [], {}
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
        fix, reason = _common_fix(alike)
        if fix is not None and (against := next(reasons_against(fix, alike), "")):
            fix, reason = None, against
        findings.append(standing[0].finding._replace(fix=fix))
        if reason:
            withheld[place] = reason
    return findings, outranked, withheld


def _common_fix(alike: list[EntryFinding]) -> tuple[Fix | None, str]:
    """A fix must be right for every job that has the finding."""
    fixes = [found.finding.fix for found in alike if found.finding.fix is not None]
    edits = tuple(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
    ordered = sorted(alike, key=lambda found: found.finding.fix is not None)
    reason = next((found.withheld for found in ordered if found.withheld), "")
    if len(fixes) < len(alike) or overlap(edits):
        return None, reason or ("its callers need different fixes" if fixes else "")
    is_safe = all(fix.applicability == "safe" for fix in fixes)
    return Fix("safe" if is_safe else "unsafe", fixes[0].message, edits), reason
