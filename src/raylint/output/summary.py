"""The closing lines of a run: what was found, and what to try next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from raylint.engine.checker import Outcome
from raylint.engine.selection import is_applied
from raylint.engine.upgrades import WHOLLY_OR_NOT
from raylint.findings import Finding, place_of
from raylint.output.text import counted, line_location
from raylint.project.workspace import Workspace
from raylint.rules.catalog import NOT_CHECKED

_MOST_NOTES = 20


def notes_on_gaps(gaps: Sequence[Finding]) -> Iterator[str]:
    for gap in gaps[:_MOST_NOTES]:
        yield f"{line_location(gap.span.path, gap.span.cell, gap.span.start.row)}: {gap.message}"
    if (more := len(gaps) - _MOST_NOTES) > 0:
        yield f"and {more:,} more like these; --extend-select {NOT_CHECKED} lists them all"


def notes_on_withheld_fixes(outcome: Outcome) -> Iterator[str]:
    """What blocks a migration has a list of its own."""
    reasons = ((each, outcome.withheld.get(place_of(each))) for each in outcome.findings)
    withheld = [each for each, why in reasons if why and not why.startswith(WHOLLY_OR_NOT)]
    for finding in withheld[:_MOST_NOTES]:
        span, lack = finding.span, "safe fix" if finding.fix else "fix"
        where = line_location(span.path, span.cell, span.start.row)
        yield f"{where}: no {lack} for {finding.code}: {outcome.withheld[place_of(finding)]}"
    if (more := len(withheld) - _MOST_NOTES) > 0:
        yield f"and {more:,} more like these; --output-format full gives each reason"


def summary(outcome: Outcome, files: int, baselined: int, workspace: Workspace) -> Iterator[str]:
    yield _totals(outcome, files, baselined)
    by_fix = [is_applied(each, workspace) for each in outcome.findings if each.fix is not None]
    plain, opted = by_fix.count(True), by_fix.count(False)
    if plain and opted:
        yield f"--fix repairs {plain:,}, and {opted:,} more with --unsafe-fixes."
    elif plain or opted:
        yield f"--fix{' --unsafe-fixes' if opted else ''} repairs {plain or opted:,}."


def _totals(outcome: Outcome, files: int, baselined: int) -> str:
    if not files:
        return "No Python files or notebooks to check."
    noun = "new finding" if baselined else "finding"
    if outcome.findings:
        paths = {finding.span.path for finding in outcome.findings}
        found = f"{counted(len(outcome.findings), noun)} in {counted(len(paths), 'file')}"
    else:
        found = f"No {noun}s" + ("" if outcome.internal_errors else f" in {counted(files, 'file')}")
    if baselined:
        found += f" ({baselined:,} in the baseline)"
    if outcome.internal_errors:
        found += f", but {counted(len(outcome.internal_errors), 'file')} could not be checked"
    return f"{found}{_extent(outcome)}."


def _extent(outcome: Outcome) -> str:
    """How much lies behind the result."""
    checked, partial = outcome.jobs
    if not checked and outcome.internal_errors:
        return ""
    jobs = f"{counted(checked, 'job')} checked" if checked else "no job found"
    if partial:
        return f"; {jobs}, {partial:,} only in part"
    return f"; {jobs}{', and some code was not checked' if outcome.gaps else ''}"
