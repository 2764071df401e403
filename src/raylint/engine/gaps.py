"""Words what was given up on, for RAY003 and for the notes that say the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from raylint.analysis.trace.gaps import Gap, Why
from raylint.analysis.trace.runs import Run
from raylint.findings import Finding, Span
from raylint.project.summary import run_before_a_job
from raylint.rules.catalog import NOT_CHECKED, catalog
from raylint.rules.wording import counted, listed
from raylint.source.document import Document

_MOST_NAMED = 3
_BY_EYE = "review it by eye"
_REMEDIES = {
    Why.CALL_BUDGET: f"move what the job does not need out of its way, or {_BY_EYE}",
    **dict.fromkeys(
        (Why.ROUGH_CONDITIONS, Why.CONDITION_BUDGET), f"test fewer settings at once, or {_BY_EYE}"
    ),
    Why.TOO_MANY_OPTIONS: f"fix the choice in the job's config, or {_BY_EYE}",
    Why.TOO_DEEP: f"nest it less deeply, or {_BY_EYE}",
    Why.HANDED_OVER: f"call it directly, or {_BY_EYE}",
    Why.FUNCTION_UNKNOWN: "pass the function itself, or add its folder to the src setting",
    Why.UNREADABLE: "mend that file",
    Why.CONFIG: "make it plain and valid, or review its values by eye",
    Why.COMMANDS: "review the others by eye",
}


def given_up(run: Run) -> Iterator[Finding]:
    by_cause: dict[Why, list[Gap]] = defaultdict(list)
    for gap in run.gaps:
        if gap.is_given_up:
            by_cause[gap.why].append(gap)
    for why, gaps in by_cause.items():
        for gap in _folded(why, gaps):
            yield _finding(gap.site.span, gap.reason, _REMEDIES[why])


def _folded(why: Why, gaps: list[Gap]) -> list[Gap]:
    """A budget that runs out loses much at once. That is told as one gap, where it begins."""
    if why is Why.ROUGH_CONDITIONS and len(gaps) > 1:
        more = counted(len(gaps) - 1, "more place")
        return [gaps[0]._replace(reason=gaps[0].reason.replace("here", f"here and in {more}"))]
    if why is not Why.CALL_BUDGET:
        return gaps
    names = list(dict.fromkeys(gap.subject for gap in gaps))
    if len(names) == 1:
        return gaps[:1]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1:,} more"]
    return [gaps[0]._replace(reason=f"{listed(names)} are too costly to follow")]


def skipped_cells(document: Document) -> Iterator[Finding]:
    for cell in document.skipped_cells:
        span = document.span(cell.start, cell.start + len(cell.lines[0]))
        yield _finding(span, "this cell cannot be read as Python", "mend it, or move it to a file")


def unfollowed_run(document: Document) -> Iterator[Finding]:
    """For a notebook in which no job was found."""
    if magic := run_before_a_job("\n".join(cell.source for cell in document.cells)):
        reason = "the names that %run brings in are not known"
        yield _finding(document.span(*magic.span()), reason, "import them instead")


def _finding(span: Span, reason: str, remedy: str) -> Finding:
    message = f"{reason}, so findings may be missing; {remedy}"
    return Finding(NOT_CHECKED, catalog()[NOT_CHECKED].name, message, span)
