"""The closing lines of a run: what was found, and what to try next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from raylint.engine.selection import is_applied
from raylint.findings import Finding
from raylint.output.text import counted
from raylint.project.workspace import Workspace


def summary(
    findings: Sequence[Finding], files: int, baselined: int, workspace: Workspace
) -> Iterator[str]:
    held = f" ({baselined:,} more in the baseline)" if baselined else ""
    if not findings:
        none = f"No {'new ' if baselined else ''}findings in {counted(files, 'file')}"
        held = held.replace(" more", "")
        yield f"{none}{held}." if files else "No Python files or notebooks to check."
        return
    paths = {finding.span.path for finding in findings}
    yield f"{counted(len(findings), 'finding')} in {counted(len(paths), 'file')}{held}."
    by_fix = [is_applied(each, workspace) for each in findings if each.fix is not None]
    plain, opted = by_fix.count(True), by_fix.count(False)
    if plain and opted:
        yield f"--fix repairs {plain:,}, and {opted:,} more with --unsafe-fixes."
    elif plain or opted:
        yield f"--fix{' --unsafe-fixes' if opted else ''} repairs {plain or opted:,}."
