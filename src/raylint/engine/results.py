"""What the analysis of one entry file comes to, as plain data that can be cached."""

from __future__ import annotations

from typing import Any, NamedTuple

from raylint.findings import Finding, finding_from_json
from raylint.knowledge.versions import Version
from raylint.project.workspace import files_read

DRIVER, WORKER = 1, 2
"""The values of `Side.DRIVER` and `Side.WORKER`, for code that must not import the analysis."""


class Wanted(NamedTuple):
    """What a front needs of the analysis, besides the findings of the selected rules."""

    fixes: bool = True
    accounts: bool = False
    """Each job as `--show-jobs` gives it."""
    on_trial: frozenset[str] = frozenset()
    """The files being fixed. Every rule runs on them, to see what a fix has brought in."""


class RuleSet(NamedTuple):
    selected: tuple[str, ...] = ()
    run: tuple[str, ...] = ()
    """With those that outrank them, and any others that are wanted."""
    judging_ray: tuple[str, ...] = ()
    """Those that must be content with a release for an unpinned script to be taken to run on it."""


class JobResult(NamedTuple):
    key: str
    files: tuple[str, ...]
    """Those that build it, and that hold its function."""
    is_partial: bool
    account: dict[str, Any] | None = None
    is_cut_short: bool = False
    """Whether it was too costly to follow in full."""


class Need(NamedTuple):
    """What a fix asks of the rest of the project."""

    path: str
    pattern: str
    """No importer of the file may match it, once the matches of `allowed` are taken out."""
    allowed: str = ""
    in_whole_project: bool = False
    function: str = ""
    """The key of a function that only `side` may run. `pattern` then finds its callers."""
    side: int = 0
    entry: str = ""
    """If set, any other entry that runs the function must want the same fix."""


class EntryFinding(NamedTuple):
    """A finding, with what can only be settled once other entries have been analysed too."""

    finding: Finding
    job_file: str | None = None
    is_outranked: bool = False
    fix_needs: tuple[Need, ...] = ()
    withheld: str = ""
    """Why it has no fix, or only an unsafe one."""
    unless_nearby: str = ""
    """A pattern that withdraws the finding, if a file that may be loaded with its own matches."""
    key: str = ""
    """Its code and the key of its node."""


class Era(NamedTuple):
    """Of an entry that the assumed Ray breaks."""

    assumed: Version
    accepted: tuple[Version, Version] | None
    """The oldest and the newest release that accept it, if any does."""
    imports: tuple[str, ...]
    """The modules whose use of Ray is part of its own."""


class RunResult(NamedTuple):
    """One starting point in the entry: its top level, or a function that nothing in it calls."""

    root: str | None
    side: int
    answers_for: int
    """The sides on which a function that it reaches needs no run of its own."""
    reached: dict[str, int]
    findings: tuple[EntryFinding, ...]
    unfixable: tuple[str, ...] = ()
    """The keys of the findings that must not be fixed, since that code is right for this run."""
    jobs: tuple[JobResult, ...] = ()
    assumed: str | None = None
    """The Ray release that it was checked against, if that is only assumed."""
    uncharted: str | None = None
    """That release, if it is newer than raylint's data."""
    breaks: tuple[EntryFinding, ...] = ()
    """What only the assumed Ray would find, if the run was checked against an older one."""
    era: Era | None = None
    """Only an entry's first run has one."""


def file_of(key: str) -> str:
    """Of a function, as `RunResult.reached` names it."""
    return key.partition(" ")[2]


class EntryResult(NamedTuple):
    runs: tuple[RunResult, ...]
    answers: dict[str, str]
    """All that it depends on: see `Workspace.answer`."""
    rules: RuleSet = RuleSet()
    internal_error: str | None = None
    """What was not checked, and because of which bug."""

    @property
    def files(self) -> list[str]:
        return files_read(self.answers)


def result_from_json(data: list[Any]) -> EntryResult:
    runs, answers, rules, _ = data
    return EntryResult(tuple(map(_run_from_json, runs)), answers, RuleSet(*map(tuple, rules)))


def _run_from_json(data: list[Any]) -> RunResult:
    root, side, answers_for, reached, findings, unfixable, jobs, *releases, breaks, era = data
    findings = tuple(map(_entry_finding_from_json, findings))
    jobs = tuple(JobResult(key, tuple(files), *rest) for key, files, *rest in jobs)
    run = RunResult(root, side, answers_for, reached, findings, tuple(unfixable), jobs, *releases)
    breaks = tuple(map(_entry_finding_from_json, breaks))
    return run._replace(breaks=breaks, era=era and _era_from_json(era))


def _era_from_json(data: list[Any]) -> Era:
    assumed, accepted, imports = data
    return Era(tuple(assumed), accepted and tuple(map(tuple, accepted)), tuple(imports))


def _entry_finding_from_json(data: list[Any]) -> EntryFinding:
    finding, job_file, is_outranked, needs, *rest = data
    needs = tuple(Need(*each) for each in needs)
    return EntryFinding(finding_from_json(finding), job_file, is_outranked, needs, *rest)
