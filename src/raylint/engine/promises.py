"""Checks files and settles each fix by trying it, so that what is shown is what `--fix` does."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from raylint.engine.baseline import Baselined, Baselines
from raylint.engine.cache import Cache
from raylint.engine.checker import Checker, Outcome
from raylint.engine.selection import is_applied
from raylint.engine.upgrades import Migration, calls_for_migration, migration_from_json, old_pins
from raylint.findings import Applicability, Finding, Fix, Place, fix_from_json, place_of
from raylint.project.files import digest_of
from raylint.project.roots import Root


class Verdict(NamedTuple):
    grade: Applicability | None
    reason: str | None = None
    """Why it has no fix, or only an unsafe one."""
    fix: Fix | None = None
    """Its job's migration, which takes the place of its own fix."""


class Batch(NamedTuple):
    """The findings whose fixes are tried together, since they can affect one another."""

    root: Root
    files: list[str]
    findings: list[Finding]
    old: list[Finding]
    """Those that call for their job's migration."""

    @property
    def edited(self) -> set[str]:
        edits = (edit for f in self.findings if f.fix for edit in f.fix.edits)
        return {edit.span.path for edit in edits} | {each.span.path for each in self.old}


def promised(checker: Checker, files: Sequence[str]) -> tuple[Outcome, Baselined]:
    """What a baseline holds is neither fixed nor among the findings."""
    baselines = Baselines()
    outcome, baselined = baselines.check(checker, files)
    verdicts: dict[Place, Verdict] = {}
    migrations: list[Migration] = []
    for batch in batches(checker, files, outcome):
        cache, state = Cache(batch.root, checker.options), _state(checker, batch)
        name = f"verdicts {digest_of(os.fsencode(' '.join(sorted(batch.edited))))}"
        stored_state, *stored = cache.load(name) or [None]
        if stored_state == state:
            judged = [Verdict(grade, why, fix_from_json(fix)) for grade, why, fix in stored[0]]
            tried = list(map(migration_from_json, stored[1]))
        else:
            from raylint.engine.rehearsal import rehearse

            judged, _, tried, _ = rehearse(checker, batch, baselines)
            cache.save(name, [state, judged, tried])
        verdicts.update(zip(map(place_of, batch.findings), judged, strict=True))
        migrations += tried
    return settled(outcome, verdicts, migrations), baselined


def batches(checker: Checker, files: Sequence[str], outcome: Outcome) -> list[Batch]:
    """One for each project with a fix; projects that load one another's files share one."""
    root_of = checker.workspace.root_of
    fixable: dict[Root, set[str]] = defaultdict(set)
    old = {each for each in outcome.findings if calls_for_migration(checker, each)}
    for finding in outcome.findings:
        if finding in old:
            fixable[root_of(finding.span.path)].add(finding.span.path)
        for edit in finding.fix.edits if finding.fix else ():
            fixable[root_of(finding.span.path)].add(edit.span.path)
    groups: list[set[Root]] = []
    for root, edited in fixable.items():
        roots = {root, *map(root_of, (*edited, *checker.results_reading(edited)))}
        joined = [each for each in groups if not each.isdisjoint(roots)]
        groups = [*(each for each in groups if each not in joined), roots.union(*joined)]
    found = [Batch(min(roots), [], [], []) for roots in groups]
    batch_of = {root: batch for roots, batch in zip(groups, found, strict=True) for root in roots}
    for path in files if found else ():
        if (batch := batch_of.get(root_of(path))) is not None:
            batch.files.append(path)
    for finding in outcome.findings:
        if (batch := batch_of.get(root_of(finding.span.path))) is not None:
            batch.findings.append(finding)
            batch.old.extend([finding] if finding in old else [])
    return found


def _state(checker: Checker, batch: Batch) -> str:
    """A fingerprint of all that the verdicts depend on."""
    results = checker.results_reading(batch.edited)
    loaded = {path for result in results.values() for path in result.files}
    near = loaded.union(*map(checker.importer_paths, batch.edited))
    named = sorted(near.intersection(batch.files))
    state = (
        [(each, is_applied(each, checker.workspace)) for each in batch.findings],
        [(path, sorted(each.answers.items()), each.rules) for path, each in results.items()],
        [(path, checker.store.digest(path)) for path in sorted(near)],
        [(path, sorted(checker.selections.for_file(path))) for path in named],
        [old_pins(checker, path) for path in sorted({each.span.path for each in batch.old})],
    )
    return digest_of(ascii(state).encode())


def settled(
    outcome: Outcome, verdicts: Mapping[Place, Verdict], migrations: Iterable[Migration]
) -> Outcome:
    if not verdicts:
        return outcome
    reasons = {place: reason for place, (_, reason, _) in verdicts.items() if reason}
    findings = list(_regraded(outcome.findings, verdicts))
    migrated = {place for place, verdict in verdicts.items() if verdict.fix is not None}
    withheld = {place: why for place, why in outcome.withheld.items() if place not in migrated}
    return outcome._replace(
        findings=findings, withheld=withheld | reasons, migrations=tuple(migrations)
    )


def _regraded(findings: Iterable[Finding], verdicts: Mapping[Place, Verdict]) -> Iterable[Finding]:
    for finding in findings:
        grade, _, migration = verdicts.get(place_of(finding), Verdict(None))
        fix = migration or finding.fix
        yield finding._replace(fix=fix._replace(applicability=grade) if fix and grade else None)
