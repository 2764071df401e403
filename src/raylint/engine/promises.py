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
from raylint.findings import Applicability, Finding, Place, place_of
from raylint.project.files import digest_of
from raylint.project.roots import Root


class Verdict(NamedTuple):
    grade: Applicability | None
    reason: str | None = None
    """Why it has no fix, or only an unsafe one."""


class Batch(NamedTuple):
    """The findings whose fixes are tried together, since they can affect one another."""

    root: Root
    files: list[str]
    findings: list[Finding]

    @property
    def edited(self) -> set[str]:
        return {edit.span.path for f in self.findings if f.fix for edit in f.fix.edits}


def promised(checker: Checker, files: Sequence[str]) -> tuple[Outcome, Baselined]:
    """What a baseline holds is neither fixed nor among the findings."""
    baselines = Baselines()
    outcome, baselined = baselines.check(checker, files)
    verdicts: dict[Place, Verdict] = {}
    for batch in batches(checker, files, outcome):
        cache, state = Cache(batch.root, checker.options), _state(checker, batch)
        name = f"verdicts {digest_of(os.fsencode(' '.join(sorted(batch.edited))))}"
        stored_state, stored = cache.load(name) or (None, [])
        if stored_state != state:
            from raylint.engine.rehearsal import rehearse

            stored = rehearse(checker, batch, baselines).verdicts
            cache.save(name, [state, stored])
        for finding, verdict in zip(batch.findings, stored, strict=True):
            verdicts[place_of(finding)] = Verdict(*verdict)
    return settled(outcome, verdicts), baselined


def batches(checker: Checker, files: Sequence[str], outcome: Outcome) -> list[Batch]:
    """One for each project with a fix; projects that load one another's files share one."""
    root_of = checker.workspace.root_of
    fixable: dict[Root, set[str]] = defaultdict(set)
    for finding in outcome.findings:
        for edit in finding.fix.edits if finding.fix else ():
            fixable[root_of(finding.span.path)].add(edit.span.path)
    groups: list[set[Root]] = []
    for root, edited in fixable.items():
        roots = {root, *map(root_of, (*edited, *checker.results_reading(edited)))}
        joined = [each for each in groups if not each.isdisjoint(roots)]
        groups = [*(each for each in groups if each not in joined), roots.union(*joined)]
    found = [Batch(min(roots), [], []) for roots in groups]
    batch_of = {root: batch for roots, batch in zip(groups, found, strict=True) for root in roots}
    for path in files if found else ():
        if (batch := batch_of.get(root_of(path))) is not None:
            batch.files.append(path)
    for finding in outcome.findings:
        if (batch := batch_of.get(root_of(finding.span.path))) is not None:
            batch.findings.append(finding)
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
    )
    return digest_of(ascii(state).encode())


def settled(outcome: Outcome, verdicts: Mapping[Place, Verdict]) -> Outcome:
    if not verdicts:
        return outcome
    reasons = {place: reason for place, (_, reason) in verdicts.items() if reason}
    findings = list(_regraded(outcome.findings, verdicts))
    return outcome._replace(findings=findings, withheld={**outcome.withheld, **reasons})


def _regraded(findings: Iterable[Finding], verdicts: Mapping[Place, Verdict]) -> Iterable[Finding]:
    for finding in findings:
        if finding.fix is None:
            yield finding
        else:
            grade = verdicts[place_of(finding)].grade
            yield finding._replace(fix=finding.fix._replace(applicability=grade) if grade else None)
