"""Where `unshare` is refused, Ray starts only on a host with no route out. No test starts Ray.

Each makes its host as a network namespace, whose interfaces lead nowhere.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from proofs.harness.isolation import CannotIsolate, isolation

TESTS = Path(__file__).parents[1]
LOOPBACK = "ip link set lo up"
CABLE = f"{LOOPBACK}; ip link add eth0 type veth peer name eth1"
PLUGGED = f"{CABLE}; ip link set eth0 up"
ASK = """
from proofs.harness.isolation import CannotIsolate, isolation
try:
    print(isolation())
except CannotIsolate as error:
    print(error)
"""


@pytest.fixture
def on_host(tmp_path):
    """Runs Python code in a network that is set up as given, and where `unshare` is refused."""
    try:
        unshare, *options = isolation().command or [None]
    except CannotIsolate as error:
        pytest.skip(str(error))
    if not (unshare and shutil.which("ip")):
        pytest.skip("making a host takes `unshare` and `ip`")
    refusing = tmp_path / "unshare"
    refusing.write_text("#!/bin/sh\necho 'unshare: Operation not permitted' >&2\nexit 1\n")
    refusing.chmod(0o755)
    variables = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}

    def run(setup, code):
        shell = ["sh", "-c", f'(set -e; {setup}) || exit 77; exec "$@"', "--"]
        command = [shutil.which(unshare), *options, *shell, sys.executable, "-c", code]
        result = subprocess.run(command, cwd=TESTS, env=variables, capture_output=True, text=True)
        if result.returncode == 77:
            pytest.skip(f"this kernel cannot make such a host: {result.stderr}")
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.mark.parametrize(
    "setup",
    [LOOPBACK, CABLE, f"{LOOPBACK}; ip route add unreachable default"],
    ids=["only loopback", "an interface that is down", "a route that rejects"],
)
def test_host_with_no_route_out_is_used(on_host, setup):
    assert on_host(setup, ASK) == "on the host's own network, which has no route out\n"


@pytest.mark.parametrize(
    ("setup", "reason"),
    [
        (f"{PLUGGED}; ip route add default dev eth0", "has a route out through eth0"),
        (f"{PLUGGED}; ip address add 192.0.2.1/24 dev eth0", "has a route out through eth0"),
        (f"{PLUGGED}; ip -6 route add default dev eth0", "has a route out through eth0"),
        (f"{PLUGGED}; ip route add default dev eth0 table 7", "a route out"),
        ("true", "loopback is down"),
    ],
    ids=["default route", "neighbours", "IPv6", "another table", "no loopback"],
)
def test_any_other_is_refused_with_the_reason(on_host, setup, reason):
    answer = on_host(setup, ASK)
    assert answer.startswith("Ray was not started")
    assert "(unshare: Operation not permitted)" in answer
    assert reason in answer


def test_doing_without_unshare_by_choice_needs_no_route_out_either(on_host):
    answer = on_host(PLUGGED, f"import os; os.environ['RAYLINT_PROOF_NO_UNSHARE'] = '1'{ASK}")
    assert answer.startswith("Ray was not started")
    assert "(RAYLINT_PROOF_NO_UNSHARE is set)" in answer


def test_sandbox_checks_for_itself(on_host):
    code = "from proofs.harness.inside import network\ntry: network.ensure_only_loopback()\n"
    code += "except SystemExit as error: print(error)"
    assert on_host(PLUGGED, code) == "the sandbox has more than loopback: eth0\n"


OVERRUN = """
import pathlib, subprocess, threading, time
from proofs.harness import NEWEST
from proofs.harness.sandbox import OutOfTime, Sandboxes, Setup

started = pathlib.Path(STARTED)
script = f'''
import os, pathlib, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        pathlib.Path("{started}.part").write_text(str(os.getpid()))
        os.rename("{started}.part", "{started}")
        time.sleep(300)
    os._exit(0)
time.sleep(300)
'''

def run_out():
    while not started.exists():
        time.sleep(0.05)
    sandboxes.until = 0

bystander = subprocess.Popen(["sleep", "300"])
sandboxes = Sandboxes(holds_lock=True)
threading.Thread(target=run_out, daemon=True).start()
try:
    sandbox = sandboxes.get(Setup(NEWEST, {}, has_real_gpus=False))
    sandbox.run({"main.py": script}, patch="", needs_cluster=False, fresh_imports=True)
except OutOfTime:
    print("orphan lives:", pathlib.Path("/proc", started.read_text()).exists())
    print("bystander lives:", bystander.poll() is None)
bystander.kill()
"""


@pytest.mark.ray  # The sandbox asks which Ray is installed.
def test_run_out_of_time_leaves_no_process_of_its_own_and_ends_no_other(on_host, tmp_path):
    answer = on_host(LOOPBACK, OVERRUN.replace("STARTED", repr(str(tmp_path / "started"))))
    assert answer == "orphan lives: False\nbystander lives: True\n"
