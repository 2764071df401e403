"""Runs the GPU cases that this host can, several at once and within a time limit."""

import ast
import importlib.util
import json
import os
import queue
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from proofs.harness.cases import Case
from proofs.harness.isolation import isolation
from proofs.harness.linting import Linted, lint
from proofs.harness.model import FAKE_CUDA, StandIn
from proofs.harness.proving import prove, runner_for
from proofs.harness.records import entry_for
from proofs.harness.sandbox import INSIDE, OutOfTime, Sandboxes, only_ray_on_this_machine

LIMIT_S = 480
_WINDING_UP_S = 10
_REHEARSAL = StandIn("CUDA, NCCL and their errors", patch=(FAKE_CUDA.patch, "../strict_cuda.py"))


class UnfitHost(Exception):
    pass


@dataclass(frozen=True)
class Result:
    verdict: str
    """`passed`, `failed`, `skipped`, or `unfinished` if the time ran out."""
    reason: str = ""
    seconds: int = 0
    entry: dict[str, Any] | None = None


def host_facts(seconds: float = 120) -> dict[str, Any]:
    """Asked of a process that is isolated as Ray's will be, so that this one never loads torch."""
    if not importlib.util.find_spec("torch"):
        raise UnfitHost(f"the GPU proofs use the host's own torch, and {sys.executable} has none")
    command = [*isolation().command, sys.executable, INSIDE / "gpu_facts.py"]
    try:
        probe = subprocess.run(command, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise UnfitHost(f"torch did not answer within {seconds:.0f} seconds") from None
    if probe.returncode:
        raise UnfitHost(f"torch cannot compute on this host:\n{probe.stderr.strip()[-2000:]}")
    return json.loads(probe.stdout.splitlines()[-1])


def rehearsed(case: Case) -> Case:
    return replace(case, proof=replace(case.proof, stand_in=_REHEARSAL))


def why_not(case: Case, linted: Linted, gpus: int) -> str | None:
    if case.proof.gpus > gpus:
        return f"needs {case.proof.gpus} GPUs, found {gpus}"
    missing = sorted(name for name in _imported(linted) if not importlib.util.find_spec(name))
    return f"needs {', '.join(missing)}" if missing else None


def _imported(linted: Linted) -> set[str]:
    names = set()
    for program in (linted.flagged, linted.repaired):
        for node in ast.walk(ast.parse(program["main.py"])):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module)
    return {name.partition(".")[0] for name in names}


def lanes_for_this_host() -> int:
    """A fit keeps about two cores busy, mostly with imports, and barely uses the GPU."""
    return max(1, min(4, len(os.sched_getaffinity(0)) // 2))


def run_cases(
    cases: list[Case], gpus: int, lanes: int, until: float, tell: Callable[[Case, Result], None]
) -> None:
    """Gives `tell` one result for each case, by the time that `time.monotonic()` is `until`."""
    waiting: queue.SimpleQueue[tuple[Case, Linted] | None] = queue.SimpleQueue()
    for case in cases:
        try:
            linted = lint(case)  # It changes directory, so no lane may have started.
        except AssertionError as error:
            tell(case, Result("failed", str(error)))
            continue
        if reason := why_not(case, linted, gpus):
            tell(case, Result("skipped", reason))
        else:
            waiting.put((case, linted))
    for _ in range(lanes):
        waiting.put(None)
    every = [Sandboxes(until - _WINDING_UP_S, holds_lock=True) for _ in range(lanes)]

    def lane(sandboxes: Sandboxes) -> None:
        with closing(sandboxes):
            for case, linted in iter(waiting.get, None):
                tell(case, _result_of(case, linted, sandboxes))

    with only_ray_on_this_machine(), ThreadPoolExecutor(lanes) as pool:
        try:
            list(pool.map(lane, every))
        finally:
            for sandboxes in every:  # After an interrupt, the lanes would otherwise go on.
                sandboxes.until = 0


def _result_of(case: Case, linted: Linted, sandboxes: Sandboxes) -> Result:
    started, entry = time.monotonic(), entry_for(case, linted)
    try:
        entry["seen"] = prove(case, linted, runner_for(case, sandboxes))
    except OutOfTime:
        return Result("unfinished", "the time ran out")
    except AssertionError as error:
        return Result("failed", str(error), round(time.monotonic() - started), entry)
    except (RuntimeError, BrokenPipeError) as error:
        sandboxes.close()
        return Result("failed", str(error))
    return Result("passed", "", round(time.monotonic() - started), entry)
