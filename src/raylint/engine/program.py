"""Runs the rules on one analysed entry, and turns what they find into plain results."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import cache
from typing import Any

from raylint.analysis.account import describe_job, job_files, job_key
from raylint.analysis.entry import analyse, answers_for
from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.logic import RANK
from raylint.analysis.trace.runs import Job, Program, Run, Side, with_jobs
from raylint.analysis.trace.steps import UNFOLLOWED, Sync
from raylint.analysis.trace.values import Function
from raylint.engine.gaps import given_up, skipped_cells, unfollowed_run
from raylint.engine.proposal import Proposal, propose
from raylint.engine.results import EntryFinding, JobResult, RuleSet, RunResult, Wanted
from raylint.engine.trees import TREES
from raylint.engine.visit import rule_classes, visit_file, visit_run
from raylint.errors import UnreadableFile, because_of
from raylint.findings import Finding, Related
from raylint.knowledge import timeline
from raylint.project.entries import Entry
from raylint.project.workspace import TrackedWorkspace
from raylint.rules.base import BaseRule, FileRule, Rule, RuleFinding, RuleOutput
from raylint.rules.catalog import OUTRANKS, catalog
from raylint.source.document import Document
from raylint.source.parsing import ParsedFile, Site


def program_of(
    entry: Entry,
    workspace: TrackedWorkspace,
    read: Callable[[str], Document | None],
    unreadable: dict[str, UnreadableFile],
) -> Program | None:
    files: dict[str, ParsedFile] = {}

    def parse(path: str) -> ParsedFile | None:
        try:
            if (document := read(path)) is not None:
                files[path] = TREES.parse(document)
            return files.get(path)
        except UnreadableFile as error:
            unreadable[path] = error
            return None

    if (file := parse(entry.path)) is None:
        return None
    program = analyse(entry, file, workspace, parse)
    program.files = tuple(files.values())
    return program


class ProgramCheck:
    def __init__(self, entry: Entry, program: Program, rules: RuleSet, wanted: Wanted) -> None:
        self._entry, self._program, self._rules, self._wanted = entry, program, rules, wanted
        self._names_of = cache(FileNames)
        self._outputs = {run: RuleOutput() for run in program.all_runs()}
        self._bugs: dict[str, str] = {}
        self._outranked: set[tuple[str, Hashable]] = set()
        self._skipped = [] if entry.only_dataclasses else [*skipped_cells(program.file.document)]
        if not any(run.jobs for run in self._outputs):
            self._skipped += unfollowed_run(program.file.document)

    def results(self) -> tuple[list[RunResult], str | None]:
        """With what a bug in raylint kept from being checked, if anything."""
        kinds = [kind for code in self._rules.run for kind in rule_classes(code)]
        for run in self._outputs:
            for kind in kinds:
                self._run_rule(kind, run)
        self._outranked = {
            (quieter, about)
            for output in self._outputs.values()
            for found in output.findings
            for quieter in OUTRANKS.get(found.code, ())
            for about in (found.site, found.root_cause)
            if about is not None
        }
        results = [self._result(start) for start in self._program.runs]
        return results, "; ".join(self._bugs.values()) or None

    def _run_rule(self, kind: type[BaseRule], run: Run) -> None:
        program, output = self._program, self._outputs[run]
        try:
            if issubclass(kind, Rule):
                visit_run(kind, program, run, output)
            elif issubclass(kind, FileRule) and self._is_whole_file(run):
                visit_file(kind, program, self._names_of(program.file), output)
        except Exception as error:
            self._bugs.setdefault(kind.code, f"not checked by {kind.code}, {because_of(error)}")

    def _is_whole_file(self, run: Run) -> bool:
        return run is self._program.runs[0] and not self._entry.only_dataclasses

    def _result(self, start: Run) -> RunResult:
        runs = list(with_jobs(start))
        found = [(run, each) for run in runs for each in self._outputs[run].findings]
        jobs = [(run, job) for run in runs for job in run.jobs]
        targets = [*(job.target for _, job in jobs), *(e.target for _, e in found if e.target)]
        is_new = (each for each in targets if timeline.is_beyond_the_data(each))
        reached = {} if self._entry.only_dataclasses else start.reached
        unfixable = (each for run in runs for each in self._outputs[run].unfixable)
        return RunResult(
            root=_key(start.root) if start.root and not self._is_a_command(start.root) else None,
            side=start.side.value,
            answers_for=sum(s.value for s in (Side.DRIVER, Side.WORKER) if answers_for(start, s)),
            reached={_key(function): side.value for function, side in reached.items()},
            findings=(*(self._finding(*each) for each in found), *self._gaps(start)),
            unfixable=tuple({_place_key(*each): None for each in unfixable}),
            jobs=tuple(self._job(*each) for each in jobs),
            assumed=next((each.release for each in targets if not each.stated), None),
            uncharted=next((each.release for each in is_new), None),
        )

    def _is_a_command(self, function: Function) -> bool:
        """The script's command line runs it, whoever else calls it."""
        return function.is_command and self._program.is_script

    def _gaps(self, start: Run) -> Iterator[EntryFinding]:
        is_whole_file = self._is_whole_file(start)
        yield from map(EntryFinding, self._skipped if is_whole_file else ())
        if self._has_something_to_lose(start):
            for run in with_jobs(start):
                yield from (EntryFinding(each, _job_file(run)) for each in given_up(run))

    def _has_something_to_lose(self, start: Run) -> bool:
        """Code that is only searched for a job or a report does not: each gets a run of its own."""
        if start.jobs or start.transforms:
            return True
        if start.job is None:
            return self._is_whole_file(start) and not self._entry.only_leads_to_ray
        syncs = [step for step in start.steps if type(step) is Sync]
        return any(s.kind != UNFOLLOWED or start.logic.variance(s.path) & RANK for s in syncs)

    def _job(self, driver: Run, job: Job) -> JobResult:
        gaps = [*driver.gaps, *(job.run.gaps if job.run is not None else ())]
        is_partial = bool(self._skipped) or any(gap.is_given_up for gap in gaps)
        driver.timeline.go_to(job.time)
        account = describe_job(driver, job) if self._wanted.accounts else None
        if account is not None:
            account["not_followed"] += map(_as_row, self._skipped)
        is_cut_short = driver.is_cut_short or (job.run is not None and job.run.is_cut_short)
        return JobResult(job_key(job), job_files(job), is_partial, account, is_cut_short)

    def _finding(self, run: Run, found: RuleFinding) -> EntryFinding:
        about = (found.site, found.root_cause)
        is_outranked = any((found.code, each) in self._outranked for each in about)
        is_wanted = self._wanted.fixes and found.code in self._rules.selected and not is_outranked
        proposal = self._proposal(run, found) if is_wanted else Proposal()
        return _entry_finding(found, proposal, _job_file(run), is_outranked)

    def _proposal(self, run: Run, found: RuleFinding) -> Proposal:
        try:
            return propose(found, self._program, run, self._names_of)
        except Exception as error:
            self._bugs.setdefault(found.code, f"not fixed by {found.code}, {because_of(error)}")
            return Proposal()


def text_finding(found: RuleFinding) -> EntryFinding:
    """A finding about the text of a file that is not the entry, without its fix."""
    return _entry_finding(found, Proposal(), None, False)


def _as_row(gap: Finding) -> dict[str, Any]:
    span, reason = gap.span, gap.message.partition(", so ")[0]
    return {"filename": span.path, "cell": span.cell, "row": span.start.row, "reason": reason}


def _job_file(run: Run) -> str | None:
    site = run.job.site if run.job is not None else None
    return site.file.path if site is not None else None


def _key(function: Function) -> str:
    return function.scope.file.key(function.node)


def _place_key(code: str, site: Site) -> str:
    return f"{code} {site.file.key(site.node)}"


def _entry_finding(
    found: RuleFinding, proposal: Proposal, job_file: str | None, is_outranked: bool
) -> EntryFinding:
    message, fix = found.message, proposal.fix
    if found.target is not None and not found.target.stated:
        outcome, separator, remedy = message.rpartition("; ")
        release = found.target.release
        hedged = outcome.replace(f"on {release}", f"on {release} (assumed)", 1)
        outcome = hedged if hedged != outcome else f"{outcome} (assuming {release})"
        message = outcome + separator + remedy
        fix = fix and fix._replace(applicability="unsafe")
    related = tuple(
        Related(place.span if isinstance(place, Site) else place, label)
        for place, label in found.causes
        if place is not None
    )
    finding = Finding(
        found.code, catalog()[found.code].name, message, found.site.span, related, fix
    )
    return EntryFinding(
        finding,
        job_file,
        is_outranked,
        proposal.needs,
        proposal.withheld,
        found.unless_nearby,
        _place_key(found.code, found.site),
    )
