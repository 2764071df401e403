"""Whatever interrupts a write, the user's file is whole."""

import os
import resource
import signal
import subprocess
import sys

import pytest

SOURCE = (
    "from dataclasses import dataclass\n\n\n@dataclass\nclass Options:\n    sizes: list = []\n"
    + "# padding\n" * 500
)


@pytest.fixture
def script(tmp_path):
    (tmp_path / "options.py").write_text(SOURCE)
    return tmp_path / "options.py"


def fix(script, prelude="", **popen):
    program = f"import os, raylint.cli\n{prelude}\nraylint.cli.run()"
    argv = [sys.executable, "-B", "-c", program, "--fix", "--no-cache", script.name]
    return subprocess.run(argv, cwd=script.parent, capture_output=True, text=True, **popen)


def test_a_disk_that_fills_up(script):
    done = fix(script, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert done.returncode == 2
    assert "File too large" in done.stderr
    assert (script.read_text(), os.listdir(script.parent)) == (SOURCE, [script.name])


@pytest.mark.parametrize("step", ["fsync", "chmod", "replace"])
def test_a_kill_in_the_middle(step, script):
    done = fix(script, f"os.{step} = lambda *_: os.kill(os.getpid(), {signal.SIGKILL:d})")
    assert done.returncode == -signal.SIGKILL
    assert script.read_text() == SOURCE
    assert fix(script).returncode == 0
    assert "field(default_factory=list)" in script.read_text()
