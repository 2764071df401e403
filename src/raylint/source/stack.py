"""Runs work on a deep stack: libcst's parser and code generator recurse once per tree level."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

_STACK_BYTES = 256 * 1024 * 1024 - 4096  # Windows refuses 256 MiB and more.
_RECURSION_LIMIT = 40_000
_SLOTS_FOR_FRAMES = 1 << 18
_ALLOCATIONS_BETWEEN_COLLECTIONS = 300_000
_YOUNG_COLLECTIONS_FOR_AN_OLDER = 10

Result = TypeVar("Result")


class _DeepThread(threading.Thread):
    pass


def _free_earlier_work() -> None:
    """For the command, which turns collection off: what its last entry leaves, it never frees."""
    allocations, young_collections, _ = gc.get_count()
    if allocations > _ALLOCATIONS_BETWEEN_COLLECTIONS:
        gc.collect(1 if young_collections >= _YOUNG_COLLECTIONS_FOR_AN_OLDER else 0)


def on_deep_stack(work: Callable[[], Result]) -> Result:
    if isinstance(threading.current_thread(), _DeepThread):
        return work()
    results: list[Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    # CPython keeps frames in 16 KiB blocks, and maps and unmaps one whenever a call crosses the end
    # of another. It rounds a large frame's block up, which leaves as much again for those above.
    run.__code__ = run.__code__.replace(co_stacksize=_SLOTS_FOR_FRAMES)
    limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    _free_earlier_work()
    # Nearly all that the work makes lives until it ends, and is then freed by one young collection.
    gc.disable()
    # A daemon, so that Ctrl-C in the waiting thread ends the process.
    thread = _DeepThread(target=run, daemon=True)
    previous_size = threading.stack_size(_STACK_BYTES)
    try:
        thread.start()
    finally:
        threading.stack_size(previous_size)
    try:
        thread.join()
    finally:
        if was_collecting:
            gc.enable()
    sys.setrecursionlimit(limit)
    if errors:
        raise errors[0]
    return results[0]
