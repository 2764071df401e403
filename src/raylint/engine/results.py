"""What the analysis of one entry file comes to, as plain data that can be cached."""

from __future__ import annotations

from typing import Any, NamedTuple

from raylint.findings import Finding, finding_from_json

DRIVER, WORKER = 1, 2
"""The values of `Side.DRIVER` and `Side.WORKER`, for code that must not import the analysis."""


class Claim(NamedTuple):
    """A finding, with what can only be settled once other entries have been analysed too."""

    finding: Finding
    job_file: str | None = None
    is_outranked: bool = False
    fix_sides: tuple[tuple[str, str, int], ...] = ()
    """The key and name of each function that the fix needs to be run by one side alone."""
    fix_forbids: tuple[tuple[str, str], ...] = ()
    """Patterns that no importer of the file may match, each with the matches that are allowed."""
    unless_nearby: str = ""
    """A pattern that withdraws the finding, if a file that may be loaded with its own matches."""
    key: str = ""
    """What a veto calls it: its code and the key of its node."""


class RunResult(NamedTuple):
    """One starting point in the entry: its top level, or a function that nothing in it calls."""

    root: str | None
    side: int
    answers_for: int
    """The sides on which a function that it reaches needs no run of its own."""
    reached: dict[str, int]
    claims: tuple[Claim, ...]
    vetoes: tuple[str, ...] = ()
    """The keys of the claims that must not be fixed, since that code is right for this run."""
    jobs: tuple[dict[str, Any], ...] = ()
    """Its jobs as `--show-jobs` gives them, when that is asked for."""
    is_cut_short: bool = False
    assumed: str | None = None
    """The Ray release that it was checked against, if that is only assumed."""


class EntryResult(NamedTuple):
    runs: tuple[RunResult, ...]
    answers: dict[str, str]
    """All that it depends on: see `Workspace.answer`."""
    internal_error: str | None = None


def result_from_json(data: list[Any]) -> EntryResult:
    runs = tuple(
        RunResult(
            root,
            side,
            answers_for,
            dict(reached),
            tuple(map(_claim_from_json, claims)),
            tuple(vetoes),
            (),
            is_cut_short,
            assumed,
        )
        for root, side, answers_for, reached, claims, vetoes, _, is_cut_short, assumed in data[0]
    )
    return EntryResult(runs, dict(data[1]))


def _claim_from_json(data: list[Any]) -> Claim:
    finding, job_file, is_outranked, sides, forbids, *rest = data
    sides, forbids = tuple(map(tuple, sides)), tuple(map(tuple, forbids))
    return Claim(finding_from_json(finding), job_file, is_outranked, sides, forbids, *rest)
