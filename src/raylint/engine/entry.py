"""Checks one entry file, past the last gate, and never raises."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from raylint.engine.results import DRIVER, EntryFinding, EntryResult, RuleSet, RunResult, Wanted
from raylint.engine.selection import Selections
from raylint.errors import UnreadableFile, because_of
from raylint.findings import Finding, Position, Span
from raylint.knowledge.versions import Version
from raylint.project.entries import Entry
from raylint.project.workspace import TrackedWorkspace, Workspace, files_read
from raylint.source.document import Document

if TYPE_CHECKING:
    from raylint.analysis.trace.runs import Program


def check_entry(entry: Entry, workspace: Workspace, wanted: Wanted) -> EntryResult:
    from raylint.source.stack import on_deep_stack

    tracked = TrackedWorkspace(workspace)
    unreadable: dict[str, UnreadableFile] = {}

    def rules() -> RuleSet:
        return Selections(workspace).rules_for(files_read(tracked.answers), wanted)

    try:
        runs, bug = on_deep_stack(lambda: _runs(entry, tracked, unreadable, rules, wanted))
    except Exception as error:
        return EntryResult((), {}, internal_error=f"not checked, {because_of(error)}")
    if unreadable:
        runs.append(unreadable_run(unreadable))
    return EntryResult(tuple(runs), tracked.answers, rules(), bug)


def _runs(
    entry: Entry,
    workspace: TrackedWorkspace,
    unreadable: dict[str, UnreadableFile],
    rules: Callable[[], RuleSet],
    wanted: Wanted,
) -> tuple[list[RunResult], str | None]:
    def read(path: str) -> Document | None:
        try:
            return Document(path, workspace.read(path))
        except OSError as error:
            reason = (error.strerror or "unknown error").lower()
            unreadable[path] = UnreadableFile(f"it cannot be opened ({reason})")
        except UnreadableFile as error:
            unreadable[path] = error
        return None

    document = read(entry.path)
    if document is None:
        return [], None
    if entry.only_dataclasses:
        from raylint.engine.gate import may_have_mutable_default

        if not may_have_mutable_default(document.text):
            return [], None
    from raylint.engine.older_ray import check_program
    from raylint.engine.program import program_of

    def analyse_on(inferred_ray: Version | None) -> Program | None:
        workspace.inferred_ray = inferred_ray
        return program_of(entry, workspace, read, unreadable)

    program = analyse_on(None)
    return check_program(entry, program, rules(), wanted, analyse_on) if program else ([], None)


def unreadable_finding(path: str, problem: UnreadableFile) -> Finding:
    place = Position(problem.row, problem.column)
    message = f"this file was not checked, because {problem.reason}; mend it or exclude it"
    return Finding("RAY001", "unreadable-file", message, Span(path, problem.cell, place, place))


def unreadable_run(problems: dict[str, UnreadableFile]) -> RunResult:
    findings = tuple(
        EntryFinding(unreadable_finding(path, problem)) for path, problem in problems.items()
    )
    return RunResult(None, DRIVER, 0, {}, findings)
