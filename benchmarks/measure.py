"""Runs a command, and measures it together with the processes that it starts."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak resident memory of the largest process."""


def measure(argv: Sequence[str | Path], folder: Path) -> Cost:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(argv, cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(map(str, argv))} exited with {process.returncode}")
    wall = time.perf_counter() - start
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def best_of(
    runs: int, argv: Sequence[str | Path], folder: Path, before: Callable[[], object] = lambda: None
) -> Cost:
    """The fastest run is the one that other work on the machine disturbed least."""
    costs = []
    for _ in range(runs):
        before()
        costs.append(measure(argv, folder))
    return min(costs)
