"""Tries a job's migration, with the fixes that follow from it. It is kept only if it is whole."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from raylint.engine.checker import Checker, Outcome
from raylint.engine.drafts import Draft, Key
from raylint.engine.edits import edits_between, place_before
from raylint.engine.objections import is_exported
from raylint.engine.old_jobs import TOO_COSTLY, Planned
from raylint.engine.rewrite import Rewritten, rewritten
from raylint.engine.trial import Trial, edits_of
from raylint.engine.upgrades import Blocker
from raylint.findings import Finding, Fix, Related, Span, place_of
from raylint.migration import examples
from raylint.rules.catalog import (
    NOT_CHECKED,
    REFUSED_BY_RAY,
    STRICTER_IN_NEW_RAY,
    runs_to_the_end,
)
from raylint.source.stack import on_deep_stack


class Attempt(NamedTuple):
    draft: Draft
    """As it was before, if anything blocks the job."""
    blockers: tuple[Blocker, ...] = ()
    fix: Fix | None = None
    cautions: tuple[Related, ...] = ()
    """At their places in the migrated text."""


def attempt(
    job: Planned, start: Draft, named: set[str], check: Callable[[Checker], Outcome]
) -> Attempt:
    """What can be done is tried even if something blocks it, to list all that does."""
    if job.plan is TOO_COSTLY:
        reason = "its job is too costly to follow in full, so a migration could miss a part"
        return Attempt(start, (Blocker(job.findings[0].span, reason, *examples.BY_HAND),))
    blockers = [Blocker(site.span, why, *example) for site, why, example in job.plan.obstacles]
    blockers += _out_of_reach(job, start.checker, named)
    if not job.plan.is_written:
        return Attempt(start, tuple(blockers))
    changed: dict[str, Rewritten] = {}
    for path, after in job.plan.documents.items():
        before = start.checker.document(path) or after
        exported = partial(is_exported, start.checker.importers, path)
        result = on_deep_stack(partial(rewritten, before, edits_between(before, after), exported))
        if isinstance(result, str):
            reason = f"{os.path.basename(path)} cannot be rewritten, since {result}"
            return Attempt(
                start, (*blockers, Blocker(_first_in(job, path), reason, *examples.BY_HAND))
            )
        changed[path] = result

    def is_its_own(finding: Finding) -> bool:
        return all(edit.span.path in job.own_files for edit in edits_of(finding))

    planned = start.after([], changed, check) if changed else start
    final = Trial(planned, check, is_its_own, may_uncover=True).run()
    taken = {_line_of(each.span) for each in blockers}
    for blocker, is_new in _left_broken(job, start, final):
        # What is new may come only from the parts that could not be changed.
        if _line_of(blocker.span) not in taken and not (is_new and blockers):
            blockers.append(blocker)
    if blockers:
        ordered = sorted(dict.fromkeys(blockers), key=lambda each: _line_of(each.span))
        return Attempt(start, tuple(ordered))
    edits = [
        edit
        for path, after in sorted(final.documents.items())
        for edit in edits_between(start.checker.document(path) or after, after)
    ]
    cautions = tuple(e._replace(span=_same_place(e.span, start, final)) for e in job.plan.cautions)
    return Attempt(final, (), Fix("unsafe", "migrate the whole job", tuple(edits)), cautions)


def _line_of(span: Span) -> tuple[str, int, int]:
    return span.path, span.cell or 0, span.start.row


def _first_in(job: Planned, path: str) -> Span:
    return next((e.span for e in job.findings if e.span.path == path), job.findings[0].span)


def _out_of_reach(job: Planned, checker: Checker, named: set[str]) -> Iterator[Blocker]:
    """The job's files that would have to change, and may not."""
    results = (checker.latest[path] for path in job.files if path in checker.latest)
    found = (each.finding for result in results for run in result.runs for each in run.findings)
    old = {each.span.path for each in found if each.code in REFUSED_BY_RAY}
    for path in sorted(old | job.plan.old_files):
        name = os.path.basename(path)
        if path not in named:
            reason = f"{name} is not among the files to check, though it is part of the job"
            yield Blocker(_first_in(job, path), reason, *examples.ALL_FILES)
        elif path in job.plan.documents and not checker.selections.for_file(path) >= REFUSED_BY_RAY:
            reason = f"{name} is part of the job, and a rule about Ray's API is off there"
            yield Blocker(_first_in(job, path), reason, *examples.RULES_OFF)


def _is_silenced(draft: Draft, key: Key) -> bool:
    finding = draft.findings[key]
    is_selected = finding.code in draft.checker.selections.for_file(finding.span.path)
    is_outranked = place_of(finding) in draft.outcome.outranked
    return is_selected and not is_outranked and key not in draft.shown


def _left_broken(job: Planned, start: Draft, final: Draft) -> list[tuple[Blocker, bool]]:
    """Each with whether the migration has brought it in. Those come last."""
    left = []
    for key, finding in start.findings.items():
        is_old = finding.code in REFUSED_BY_RAY and finding.span.path in job.files
        if is_old and key not in final.findings and _is_silenced(start, key):
            reason = f"its {finding.code} is silenced, though it must change with the rest"
            left.append((Blocker(finding.span, reason, *examples.SILENCED), False))
    for path in final.outcome.internal_errors.keys() - start.outcome.internal_errors.keys():
        reason = "raylint could not check the migrated code"
        left.append((Blocker(_first_in(job, path), reason, *examples.BY_HAND), True))
    for key, finding in final.findings.items():
        if place_of(finding) in final.outcome.outranked or _is_silenced(final, key):
            continue
        earlier, code = start.findings.get(key), finding.code
        is_new = earlier is None or place_of(earlier) in start.outcome.outranked
        is_refused = code in REFUSED_BY_RAY or code in STRICTER_IN_NEW_RAY
        is_fatal = not runs_to_the_end(code, finding.message)
        is_harm = is_new and (is_fatal or (code == NOT_CHECKED and not earlier))
        if is_harm or (is_refused and finding.span.path in job.own_files):
            span = earlier.span if earlier else _same_place(finding.span, final, start)
            left.append(
                (_blocker_for(finding, span, start), earlier is None and code not in REFUSED_BY_RAY)
            )
    return sorted(left, key=lambda each: each[1])


def _same_place(span: Span, here: Draft, there: Draft) -> Span:
    own, other = (each.checker.document(span.path) for each in (here, there))
    return place_before(span, other, own) if own and other else span


def _blocker_for(finding: Finding, span: Span, start: Draft) -> Blocker:
    """With no example for its kind, the user's own line stands for one."""
    example = examples.example_for(finding.code, finding.message)
    if example is None:
        document = start.checker.document(span.path)
        line = document.cell(span.cell).lines[span.start.row - 1].strip() if document else ""
        example = examples.Example(line, f"# {finding.message.rpartition('; ')[2]}")
    return Blocker(span, f"{finding.code} {finding.message.rpartition('; ')[0]}", *example)
