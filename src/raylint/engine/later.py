"""What the entries that build no job are spared, once those that do have been analysed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from raylint.engine.index import ProjectIndex
from raylint.engine.results import WORKER, EntryResult, file_of
from raylint.project.entries import Entry


def later_entries(
    entries: Mapping[Entry, ProjectIndex], results: Mapping[str, EntryResult]
) -> Iterator[tuple[Entry, ProjectIndex]]:
    """What they are spared is part of each, and so of the key of its result."""
    called, costly = _run_by_workers(results), _builders_of_costly_jobs(results)
    leading_there = cache(lambda index: index.graph.with_importers(costly))
    for entry, index in entries.items():
        if entry.is_a_test and costly and entry.path in leading_there(index):
            # Each test would spend a whole budget on such a job again, and get no further.
            yield Entry(entry.path, only_dataclasses=True), index
        elif not entry.may_launch:
            yield entry._replace(called=called.get(entry.path, ())), index


def _run_by_workers(results: Mapping[str, EntryResult]) -> dict[str, tuple[str, ...]]:
    """By file, the keys of the functions whose own runs as a worker's would not stand."""
    runs = (run for result in results.values() for run in result.runs if run.answers_for & WORKER)
    by_file = defaultdict(list)
    for key in sorted({key for run in runs for key in run.reached if key != run.root}):
        by_file[file_of(key)].append(key)
    return {path: tuple(keys) for path, keys in by_file.items()}


def _builders_of_costly_jobs(results: Mapping[str, EntryResult]) -> set[str]:
    jobs = (job for result in results.values() for run in result.runs for job in run.jobs)
    return {path for job in jobs if job.is_cut_short for path in job.files[:1]}
