"""Gathers the scripts that must be migrated together, and plans their migration."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from raylint.analysis.entry import analyse
from raylint.analysis.syntax.lexical import FileNames
from raylint.engine.checker import Checker
from raylint.engine.objections import is_exported
from raylint.engine.results import EntryResult
from raylint.engine.trees import TREES
from raylint.engine.upgrades import old_pins
from raylint.errors import UnreadableFile
from raylint.findings import Finding
from raylint.knowledge import timeline
from raylint.knowledge.versions import Pin
from raylint.migration.evidence import Evidence
from raylint.migration.job import OldJob
from raylint.migration.plan import Plan, plan_for
from raylint.migration.source import Source
from raylint.project.entries import Entry
from raylint.project.pins.ranges import newest_ray
from raylint.project.workspace import TrackedWorkspace
from raylint.source.parsing import ParsedFile
from raylint.source.stack import on_deep_stack

TOO_COSTLY = Plan({}, [], (), False, set(), is_written=False, saves_dicts=False, reads_dicts=False)
"""For a job that was not followed in full, of which no migration can be shown to be whole."""


class Planned(NamedTuple):
    scripts: tuple[str, ...]
    files: frozenset[str]
    """All that its scripts load."""
    own_files: frozenset[str]
    """Those that no other job loads."""
    findings: tuple[Finding, ...]
    pins: tuple[Pin, ...] | None
    plan: Plan


def planned_jobs(checker: Checker, old: list[Finding]) -> list[Planned]:
    results, plan_of = checker.latest, cache(partial(_plan, checker))
    groups = _joined(_loading(checker, results, p) for p in {each.span.path for each in old})
    while True:
        plans = {group: plan_of(group) for group in groups}
        groups = _joined([*groups, *_ties(checker, {g: plan for g, (plan, _) in plans.items()})])
        if groups == list(plans):
            break
    planned = []
    for group, (plan, loaded) in plans.items():
        others = (r for path, r in results.items() if path not in group and _has_a_job(r))
        files = loaded | group
        scripts = sorted(path for path in group if path in results and _has_a_job(results[path]))
        findings = tuple(each for each in old if each.span.path in group)
        own = files.difference(*(each.files for each in others))
        first = min(scripts or group)
        if findings:
            pins = old_pins(checker, first)
            planned.append(Planned(tuple(scripts or [first]), files, own, findings, pins, plan))
    return planned


def _ties(checker: Checker, plans: Mapping[frozenset[str], Plan]) -> Iterator[frozenset[str]]:
    """A file that changes ties the scripts that load it; so does a checkpoint whose format does."""
    savers = [group for group, plan in plans.items() if plan.saves_dicts]
    for group, plan in plans.items():
        yield from (group | _loading(checker, checker.latest, path) for path in plan.documents)
        if plan.reads_dicts and not plan.saves_dicts:
            yield group.union(*savers)


def _has_a_job(result: EntryResult) -> bool:
    return any(run.jobs for run in result.runs)


def _loading(checker: Checker, results: Mapping[str, EntryResult], path: str) -> frozenset[str]:
    """A module that is imported and never read from still has to load."""
    importers = checker.importer_paths(path)
    return frozenset(
        entry for entry, result in results.items() if path in result.files or entry in importers
    ) | {path}


def _joined(groups: Iterable[frozenset[str]]) -> list[frozenset[str]]:
    joined: list[frozenset[str]] = []
    for group in groups:
        touching = [each for each in joined if not each.isdisjoint(group)]
        joined = [*(each for each in joined if each not in touching), group.union(*touching)]
    return sorted(joined, key=min)


def _plan(checker: Checker, group: frozenset[str]) -> tuple[Plan, frozenset[str]]:
    results = [checker.latest[path] for path in group if path in checker.latest]
    if any(job.is_cut_short for result in results for run in result.runs for job in run.jobs):
        return TOO_COSTLY, frozenset(path for result in results for path in result.files)
    entries = list(filter(None, map(checker.entry_at, sorted(group))))
    return on_deep_stack(partial(_analyse_and_plan, checker, entries))


def _analyse_and_plan(checker: Checker, entries: list[Entry]) -> tuple[Plan, frozenset[str]]:
    files: dict[str, ParsedFile] = {}

    def parse(path: str) -> ParsedFile | None:
        """Once for all the scripts, so that each trace speaks of the same nodes."""
        if path not in files and (document := checker.document(path)) is not None:
            with suppress(UnreadableFile):
                files[path] = TREES.parse(document)
        return files.get(path)

    programs = [
        analyse(entry, file, TrackedWorkspace(checker.workspace), parse)
        for entry in entries
        if (file := parse(entry.path)) is not None
    ]
    sources = [
        Source(FileNames(file), partial(is_exported, checker.importers, path))
        for path, file in sorted(files.items())
    ]
    first = next((each.file.path for each in programs if each.is_script), entries[0].path)
    pins = old_pins(checker, first)

    @cache
    def project_has(*patterns: str) -> bool:
        others = (text for _, text in checker.importers(first, whole_project=True))
        searches = [re.compile(each).search for each in patterns]
        texts = chain([files[first].text], others)
        return any(search(text) for text in texts for search in searches)

    release = timeline.release_of(checker.workspace.target(first))
    job = OldJob(sources, Evidence(programs), release, project_has)
    job.is_leaving_v1 = pins is not None
    job.written_for = newest_ray(pins) if pins else None
    return plan_for(job), frozenset(files)
