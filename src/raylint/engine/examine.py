"""Analyses one entry file, past the last gate, and never raises."""

from __future__ import annotations

from raylint.engine.results import DRIVER, Claim, EntryResult, RunResult
from raylint.errors import UnreadableFile
from raylint.findings import Finding, Position, Span
from raylint.project.entries import Entry
from raylint.project.workspace import Inquiry, Workspace
from raylint.source.document import Document


def examine(entry: Entry, workspace: Workspace, with_jobs: bool = False) -> EntryResult:
    from raylint.source.stack import on_deep_stack

    inquiry = Inquiry(workspace)
    unreadable: dict[str, UnreadableFile] = {}
    try:
        runs = on_deep_stack(lambda: _runs(entry, inquiry, unreadable, with_jobs))
    except Exception as error:
        import traceback

        where = traceback.extract_tb(error.__traceback__)[-1]
        problem = f"{type(error).__name__}: {error} (in {where.name}, line {where.lineno})"
        return EntryResult((), {}, internal_error=problem)
    if unreadable:
        runs.append(unreadable_run(unreadable))
    return EntryResult(tuple(runs), inquiry.answers)


def _runs(
    entry: Entry, inquiry: Inquiry, unreadable: dict[str, UnreadableFile], with_jobs: bool
) -> list[RunResult]:
    def read(path: str) -> Document | None:
        try:
            return Document(path, inquiry.read(path))
        except OSError as error:
            reason = (error.strerror or "unknown error").lower()
            unreadable[path] = UnreadableFile(f"it cannot be opened ({reason})")
        except UnreadableFile as error:
            unreadable[path] = error
        return None

    document = read(entry.path)
    if document is None:
        return []
    if entry.only_dataclasses:
        from raylint.engine.gate import may_have_mutable_default

        if not may_have_mutable_default(document.text):
            return []
    from raylint.engine.judge import judge

    return judge(entry, inquiry, read, unreadable, with_jobs)


def unreadable_finding(path: str, problem: UnreadableFile) -> Finding:
    place = Position(problem.row, problem.column)
    message = f"this file was not checked, because {problem.reason}; mend it or exclude it"
    return Finding("RAY001", "unreadable-file", message, Span(path, problem.cell, place, place))


def unreadable_run(problems: dict[str, UnreadableFile]) -> RunResult:
    claims = tuple(Claim(unreadable_finding(path, problem)) for path, problem in problems.items())
    return RunResult(None, DRIVER, 0, {}, claims)
