"""Finds the older Ray that an unpinned script was written for, and checks it against that.

A release is tried by putting it into the finished trace and asking the rules about Ray's API
again. Only the release that is chosen costs a second analysis.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.runs import Program
from raylint.engine.program import ProgramCheck, text_finding
from raylint.engine.results import EntryFinding, Era, RuleSet, RunResult, Wanted
from raylint.engine.visit import rule_classes, visit_file, visit_run
from raylint.knowledge.versions import Version
from raylint.project.entries import Entry
from raylint.project.target import older_releases
from raylint.rules.api.shared import is_suppressed
from raylint.rules.base import BaseRule, FileRule, Rule, RuleFinding, RuleOutput
from raylint.rules.catalog import NOT_CHECKED
from raylint.source.parsing import ParsedFile

Checked = tuple[list[RunResult], str | None]


def check_program(
    entry: Entry,
    program: Program,
    rules: RuleSet,
    wanted: Wanted,
    analyse_on: Callable[[Version], Program | None],
) -> Checked:
    """As `ProgramCheck.results`, but against an older Ray if that is what the code needs."""
    codes = set(rules.judging_ray)
    if program.target.stated or entry.only_dataclasses or not codes:
        return ProgramCheck(entry, program, rules, wanted).results()
    rules = rules._replace(run=tuple(sorted({*rules.run, *codes})))
    runs, bug = ProgramCheck(entry, program, rules, wanted).results()
    trial = _Trial(program, codes)
    in_imports = [] if bug else list(trial.refusals_in_imports())
    is_refused = any(found.finding.code in codes for run in runs for found in run.findings)
    if bug or not (in_imports or (is_refused and trial.refuses())):
        return runs, bug
    era = Era(program.target.version, None, tuple(names.file.path for names in trial.imports))
    accepted = trial.accepted(older_releases(program.target))
    older = analyse_on(accepted[-1]) if accepted else None
    if accepted is None or older is None or _Trial(older, codes).refuses():
        return [runs[0]._replace(era=era), *runs[1:]], None
    runs[0] = runs[0]._replace(findings=(*runs[0].findings, *map(text_finding, in_imports)))
    on_older, bug = ProgramCheck(entry, older, rules, wanted).results()
    on_older = list(_with_breaks(on_older, runs, {*rules.selected, *codes}))
    return [on_older[0]._replace(era=era._replace(accepted=accepted)), *on_older[1:]], bug


def _with_breaks(
    on_older: list[RunResult], on_assumed: list[RunResult], codes: set[str]
) -> Iterator[RunResult]:
    """Gives each run the findings that only the assumed Ray has."""
    both = {found.key for run in on_older for found in run.findings if not found.is_outranked}
    starts = {(run.root, run.side): index for index, run in enumerate(on_older)}
    breaks: list[list[EntryFinding]] = [[] for _ in on_older]
    for run in on_assumed:
        breaks[starts.get((run.root, run.side), 0)] += (
            found
            for found in run.findings
            if found.key not in both and found.finding.code in codes - {NOT_CHECKED}
        )
    return (run._replace(breaks=tuple(each)) for run, each in zip(on_older, breaks, strict=True))


class _Trial:
    """Asks whether a release refuses any of a program's use of Ray."""

    def __init__(self, program: Program, codes: set[str]) -> None:
        self._program = program
        self._names = FileNames(program.file)
        self._kinds = [kind for code in sorted(codes) for kind in rule_classes(code)]

    @cached_property
    def imports(self) -> list[FileNames]:
        """The project's modules that must load for the program's jobs to run."""
        if not any(run.jobs for run in self._program.runs):
            return []
        others = (file for file in self._program.files if file is not self._program.file)
        return [FileNames(file) for file in others if _mentions_ray(file)]

    def refusals_in_imports(self) -> Iterator[RuleFinding]:
        for kind in self._kinds:
            yield from filter(_counts, self._in_text(kind, self.imports))

    def refuses(self) -> bool:
        for kind in self._kinds:
            if any(map(_counts, self._findings(kind))):
                # The next release will most likely be refused for the same reason.
                self._kinds.remove(kind)
                self._kinds.insert(0, kind)
                return True
        return False

    def accepted(self, releases: Sequence[Version]) -> tuple[Version, Version] | None:
        """The oldest and the newest of the latest stretch of releases that refuse nothing."""
        newest = next(filter(self._accepts, reversed(releases)), None)
        if newest is None:
            return None
        earlier = releases[: releases.index(newest)]
        return releases[bisect_left(earlier, True, key=self._accepts)], newest

    def _accepts(self, version: Version) -> bool:
        with _retargeted(self._program, version):
            return not self.refuses()

    def _findings(self, kind: type[BaseRule]) -> Iterator[RuleFinding]:
        yield from self._in_text(kind, [self._names, *self.imports])
        if issubclass(kind, Rule):
            for run in self._program.all_runs():
                visit_run(kind, self._program, run, output := RuleOutput())
                yield from output.findings

    def _in_text(self, kind: type[BaseRule], files: list[FileNames]) -> Iterator[RuleFinding]:
        if issubclass(kind, FileRule):
            for names in files:
                program = replace(self._program, file=names.file)
                visit_file(kind, program, names, output := RuleOutput())
                yield from output.findings


def _mentions_ray(file: ParsedFile) -> bool:
    return "import ray" in file.text or "from ray" in file.text


def _counts(found: RuleFinding) -> bool:
    is_assumed = found.target is not None and not found.target.stated
    return is_assumed and not is_suppressed(found.site, found.code)


@contextmanager
def _retargeted(program: Program, version: Version) -> Iterator[None]:
    runs = program.all_runs()
    jobs = {job for run in runs for job in (run.job, *run.jobs) if job is not None}
    own, of_jobs = program.target, {job: job.target for job in jobs}
    program.target = own.inferred_as(version)
    for job in jobs:
        job.target = job.target.inferred_as(version)
    try:
        yield
    finally:
        program.target = own
        for job, target in of_jobs.items():
            job.target = target
