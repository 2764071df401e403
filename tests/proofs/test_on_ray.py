"""The founding proofs on the newest Ray, and the harness's own promises."""

import os
from contextlib import closing, suppress
from pathlib import Path

import pytest

from proofs.harness import NEWEST
from proofs.harness.cases import FOUNDING_RULES, in_running_order
from proofs.harness.isolation import CannotIsolate, isolation
from proofs.harness.linting import ENTRY, Linted, lint
from proofs.harness.proving import prove, runner_for
from proofs.harness.sandbox import Sandboxes, Setup

pytestmark = pytest.mark.ray

FOUNDING = [
    case
    for case in in_running_order(FOUNDING_RULES)
    if case.environment.ray == NEWEST.ray and not case.proof.gpus
]


@pytest.fixture(scope="module")
def sandboxes():
    try:
        isolation()
    except CannotIsolate as error:
        pytest.skip(str(error))
    with closing(Sandboxes()) as shared:
        yield shared


@pytest.mark.parametrize("case", FOUNDING, ids=str)
def test_founding_proof_passes_and_could_fail(case, sandboxes):
    linted, run = lint(case), remembering(runner_for(case, sandboxes))
    prove(case, linted, run)
    with pytest.raises(AssertionError, match=r"^the repaired script (fails|has the symptom)"):
        prove(case, Linted(linted.flagged, linted.flagged), run)
    with pytest.raises(AssertionError, match=r"^the script lacks its symptom"):
        prove(case, Linted(linted.repaired, linted.repaired), run)


def remembering(run):
    outcomes = {}

    def run_once(program, environment):
        key = (*program.items(), environment)
        if key not in outcomes:
            outcomes[key] = run(program, environment)
        return outcomes[key]

    return run_once


def test_sandbox_has_only_loopback_and_leaves_nothing(sandboxes):
    marker = f"left-behind-by-{os.getpid()}"
    script = f"""
import os, subprocess, sys
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)", "{marker}"],
                 start_new_session=True)
print("routes:", open("/proc/net/route").read().splitlines()[1:])
print("folder:", os.getcwd())
"""
    run = sandboxes.get(Setup(NEWEST, {}, has_real_gpus=False)).run(
        {ENTRY: script}, patch="", needs_cluster=False, fresh_imports=True
    )
    assert run.value("routes") == []
    assert marker in running_commands()
    sandboxes.close()
    assert marker not in running_commands()
    assert not Path(run.value("folder")).parent.exists()


def running_commands():
    commands = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            commands.append(path.read_text(errors="replace"))
    return " ".join(commands)
