"""Analyses many entries, in worker processes when there are enough to be worth it."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator, Sequence

from raylint.engine.entry import check_entry, unreadable_run
from raylint.engine.results import EntryResult, Wanted
from raylint.errors import UnreadableFile
from raylint.project.entries import Entry
from raylint.project.files import FileStore
from raylint.project.settings import Options
from raylint.project.workspace import Workspace

_FEWEST_ENTRIES_PER_PROCESS = 8
_ENTRIES_PER_TASK = 4
_MOST_PROCESSES_ON_WINDOWS = 61

_worker_workspace: list[Workspace] = []
_fatal: dict[str, str] = {}
"""The digest of each entry that has killed a process, so that no later check runs it here."""


def usable_cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def check_entries(
    entries: Sequence[Entry], workspace: Workspace, wanted: Wanted
) -> Iterator[tuple[Entry, EntryResult]]:
    fatal = [e for e in entries if e.path in _fatal and _fatal[e.path] == _digest(e, workspace)]
    yield from ((entry, _death_of(entry)) for entry in fatal)
    entries = [entry for entry in entries if entry not in fatal]
    processes = min(workspace.options.jobs, len(entries) // _FEWEST_ENTRIES_PER_PROCESS)
    if sys.platform == "win32":
        processes = min(processes, _MOST_PROCESSES_ON_WINDOWS)
    if processes <= 1:
        yield from ((entry, check_entry(entry, workspace, wanted)) for entry in entries)
        return
    waiting = dict.fromkeys(entries)
    size = _ENTRIES_PER_TASK
    while waiting:
        pending = list(waiting)
        tasks = [pending[start : start + size] for start in range(0, len(pending), size)]
        for entry, result in _in_processes(tasks, processes, workspace, wanted):
            del waiting[entry]
            yield entry, result
        # A process died. With one process and one entry a task, the first one left is to blame.
        if waiting and (processes, size) == (1, 1):
            culprit = next(iter(waiting))
            del waiting[culprit]
            _fatal[culprit.path] = _digest(culprit, workspace)
            yield culprit, _death_of(culprit)
        processes = size = 1


def _digest(entry: Entry, workspace: Workspace) -> str:
    return workspace.answer(f"bytes {entry.path}")


def _death_of(entry: Entry) -> EntryResult:
    problem = UnreadableFile("the process that was analysing it died")
    return EntryResult((unreadable_run({entry.path: problem}),), {})


def _in_processes(
    tasks: list[list[Entry]], processes: int, workspace: Workspace, wanted: Wanted
) -> Iterator[tuple[Entry, EntryResult]]:
    """Stops early if a process dies."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    setup = (workspace.options, workspace.store.overlay)
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(processes, context, _start_worker, setup)
    try:
        submitted = (pool.submit(_check_task, task, wanted) for task in tasks)
        # A lone process gets each task when the last is done, so that a death has one suspect.
        futures = submitted if processes == 1 else list(submitted)
        for task, future in zip(tasks, futures, strict=True):
            yield from zip(task, future.result(), strict=True)
    except BrokenProcessPool:
        return
    except BaseException:
        for child in set(multiprocessing.active_children()) - others:
            child.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(options: Options, overlay: dict[str, bytes]) -> None:
    # Ctrl-C goes to the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _worker_workspace[:] = [Workspace(FileStore(overlay), options)]


def _check_task(entries: list[Entry], wanted: Wanted) -> list[EntryResult]:
    return [check_entry(entry, _worker_workspace[0], wanted) for entry in entries]
