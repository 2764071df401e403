"""Tries a project's fixes as `--fix` would make them, and then as `--unsafe-fixes` would."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from raylint.engine.baseline import Baselines
from raylint.engine.checker import Checker, Outcome
from raylint.engine.drafts import Draft, Key
from raylint.engine.promises import Batch, Verdict
from raylint.engine.selection import applies_unsafe_fixes, is_applied
from raylint.engine.trial import Trial, edits_of
from raylint.engine.upgrades import WHOLLY_OR_NOT, Migration
from raylint.findings import Finding, place_of

if TYPE_CHECKING:
    from raylint.engine.migrating import Attempt
    from raylint.engine.old_jobs import Planned

_BY_ANOTHER = "the fix of another finding repairs it"


class Rehearsal(NamedTuple):
    verdicts: list[Verdict]
    """For each finding of the batch."""
    draft: Draft
    """What `--fix` writes, with the present settings."""
    migrations: list[Migration]
    tied: list[set[str]]
    """The files of each migration, which are written together or not at all."""


def rehearse(checker: Checker, batch: Batch, baselines: Baselines) -> Rehearsal:
    return _Rehearsing(checker, batch, baselines).run()


class _Rehearsing:
    def __init__(self, checker: Checker, batch: Batch, baselines: Baselines) -> None:
        self._batch, self._baselines, self._workspace = batch, baselines, checker.workspace
        self._reasons: dict[Key, str] = {}
        wary = checker.with_overlay({})
        wary.wanted = wary.wanted._replace(on_trial=frozenset(batch.edited))
        self._start = Draft(wary, self._check(wary))

    def _check(self, seeing: Checker) -> Outcome:
        return self._baselines.check(seeing, self._batch.files)[0]

    def _stage(
        self, start: Draft, admits: Callable[[Finding], bool], held: set[str], may_uncover: bool
    ) -> Draft:
        def is_free(finding: Finding) -> bool:
            return admits(finding) and held.isdisjoint(e.span.path for e in edits_of(finding))

        trial = Trial(start, self._check, is_free, may_uncover)
        draft = trial.run()
        self._reasons.update(trial.withdrawn)
        return draft

    def _is_asked_for(self, finding: Finding) -> bool:
        return applies_unsafe_fixes(finding.span.path, self._workspace)

    def run(self) -> Rehearsal:
        jobs = self._old_jobs()
        tried = self._migrated(jobs)
        done = [job for job, each in tried if each.fix is not None]
        # Code that runs on the Ray that it pins must not be left running on none.
        blocked = {p for job, e in tried if e.blockers and job.pins is not None for p in job.files}
        safe, held = self._safely(done, blocked)
        wanted = [job for job in done if all(map(self._is_asked_for, job.findings))]
        made = tried if wanted == done else self._migrated(wanted)
        if any(each.fix for _, each in made):
            held -= {path for job in wanted for path in job.files} - blocked
            base = self._stage(made[-1][1].draft, _is_safe, held, may_uncover=False)
        else:
            base = safe
        # Each stage goes on from the last, so that asking for more never gives fewer fixes.
        asked = self._stage(base, self._is_asked_for, held, may_uncover=True)
        full = self._stage(
            asked, lambda e: not is_applied(e, self._workspace) or _is_safe(e), held, True
        )
        verdicts = [
            self._verdict_by_job(each, safe, tried, held)
            or self._verdict(each, safe, asked if self._is_asked_for(each) else full)
            for each in self._batch.findings
        ]
        migrations = [
            Migration(
                job.scripts,
                e.blockers,
                e.cautions,
                self._workspace.target(job.scripts[0]).version,
                job.pins,
            )
            for job, e in tried
        ]
        tied = [{edit.span.path for edit in each.fix.edits} for _, each in made if each.fix]
        return Rehearsal(verdicts, asked, migrations, tied)

    def _old_jobs(self) -> list[Planned]:
        if not self._batch.old:
            return []
        from raylint.engine.old_jobs import planned_jobs

        return planned_jobs(self._start.checker, self._batch.old)

    def _migrated(self, jobs: list[Planned]) -> list[tuple[Planned, Attempt]]:
        """Each goes on from the last."""
        tried, draft = [], self._start
        for job in jobs:
            from raylint.engine.migrating import attempt

            tried.append((job, attempt(job, draft, set(self._batch.files), self._check)))
            draft = tried[-1][1].draft
        return tried

    def _safely(self, jobs: list[Planned], blocked: set[str]) -> tuple[Draft, set[str]]:
        """With the files that it left alone, since the safe fixes would not finish their job."""
        leaving = [job for job in jobs if job.pins is not None]
        held = blocked.union(*(job.files for job in leaving if not job.plan.only_renames))
        while True:
            safe = self._stage(self._start, _is_safe, held, may_uncover=False)
            left = {each.span.path for each in self._batch.old if place_of(each) in safe.findings}
            begun = [job for job in leaving if job.files & left and not job.files <= held]
            if not begun:
                return safe, held
            held = held.union(*(job.files for job in begun))

    def _verdict_by_job(
        self, finding: Finding, safe: Draft, tried: list[tuple[Planned, Attempt]], held: set[str]
    ) -> Verdict | None:
        key, path = place_of(finding), finding.span.path
        if key not in safe.findings:
            return None
        is_held = not held.isdisjoint(edit.span.path for edit in edits_of(finding))
        for job, (draft, blockers, fix, _) in (each for each in tried if path in each[0].files):
            if fix is not None and key not in draft.findings:
                reason = f"{WHOLLY_OR_NOT}, which takes unsafe fixes" if _is_safe(finding) else None
                return Verdict("unsafe", reason, fix)
            if blockers and (is_held or (finding in job.findings and finding.fix is None)):
                first = blockers[0].span
                cell = "" if first.cell is None else f"cell {first.cell}:"
                where = f"{os.path.basename(first.path)}:{cell}{first.start.row}"
                return Verdict(None, f"{WHOLLY_OR_NOT}, and is blocked at {where}")
        return None

    def _verdict(self, finding: Finding, safe: Draft, last: Draft) -> Verdict:
        key, reasons = place_of(finding), self._reasons
        if key not in self._start.findings:
            return Verdict(None, finding.fix and "it was not found again when the fix was tried")
        if key not in safe.findings:
            return Verdict("safe") if _is_safe(finding) else Verdict(None, _BY_ANOTHER)
        if key not in last.findings:
            if finding.fix is None:
                return Verdict(None, f"with unsafe fixes, {_BY_ANOTHER}")
            return Verdict("unsafe", reasons.get(key) if _is_safe(finding) else None)
        later = last.outcome.withheld.get(place_of(last.findings[key]))
        reason = reasons.get(key) or later or "it cannot be made together with another fix"
        return Verdict(None, finding.fix and reason)


def _is_safe(finding: Finding) -> bool:
    return finding.fix is not None and finding.fix.applicability == "safe"
