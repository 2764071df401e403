"""Tries a project's fixes as `--fix` would make them, and then as `--unsafe-fixes` would."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from raylint.engine.baseline import Baselines
from raylint.engine.checker import Checker, Outcome
from raylint.engine.drafts import Draft, Key
from raylint.engine.promises import Batch, Verdict
from raylint.engine.selection import applies_unsafe_fixes, is_applied
from raylint.engine.trial import Trial
from raylint.findings import Finding, place_of

_BY_ANOTHER = "the fix of another finding repairs it"


class Rehearsal(NamedTuple):
    verdicts: list[Verdict]
    """For each finding of the batch."""
    draft: Draft
    """What `--fix` writes, with the present settings."""


def rehearse(checker: Checker, batch: Batch, baselines: Baselines) -> Rehearsal:
    def check(seeing: Checker) -> Outcome:
        return baselines.check(seeing, batch.files)[0]

    def stage(start: Draft, admits: Callable[[Finding], bool], may_uncover: bool) -> Draft:
        trial = Trial(start, check, admits, may_uncover)
        draft = trial.run()
        reasons.update(trial.withdrawn)
        return draft

    reasons: dict[Key, str] = {}
    workspace, wary = checker.workspace, checker.with_overlay({})
    wary.wanted = wary.wanted._replace(on_trial=frozenset(batch.edited))
    start = Draft(wary, check(wary))
    # Each stage goes on from the last, so that asking for more never gives fewer fixes.
    safe = stage(start, _is_safe, may_uncover=False)
    asked = stage(safe, lambda each: applies_unsafe_fixes(each.span.path, workspace), True)
    full = stage(asked, lambda each: not is_applied(each, workspace) or _is_safe(each), True)

    def verdict(finding: Finding) -> Verdict:
        key = place_of(finding)
        if key not in start.findings:
            return Verdict(None, finding.fix and "it was not found again when the fix was tried")
        if key not in safe.findings:
            return Verdict("safe") if _is_safe(finding) else Verdict(None, _BY_ANOTHER)
        is_asked_for = applies_unsafe_fixes(finding.span.path, workspace)
        last = asked if is_asked_for else full
        if key not in last.findings:
            if finding.fix is None:
                return Verdict(None, f"with unsafe fixes, {_BY_ANOTHER}")
            return Verdict("unsafe", reasons.get(key) if _is_safe(finding) else None)
        later = last.outcome.withheld.get(place_of(last.findings[key]))
        reason = reasons.get(key) or later or "it cannot be made together with another fix"
        return Verdict(None, finding.fix and reason)

    return Rehearsal(list(map(verdict, batch.findings)), asked)


def _is_safe(finding: Finding) -> bool:
    return finding.fix is not None and finding.fix.applicability == "safe"
