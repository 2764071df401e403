"""The closing lines of a run: what was found, and what to try next."""

from __future__ import annotations

from collections.abc import Iterator

from raylint.engine.checker import Outcome
from raylint.engine.selection import is_applied
from raylint.output.text import counted
from raylint.project.workspace import Workspace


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
    return f"{found}."
