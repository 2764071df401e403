"""Safe fixes, against running the program on every rank before and after them."""

import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest


@pytest.mark.skipif(find_spec("torch") is None, reason="needs torch, which `make test` installs")
def test_no_safe_fix_does_harm_and_ordinary_code_is_fixed():
    # In a process of its own, as it puts a stand-in where other tests import Ray.
    argv = [sys.executable, "-m", "fix_oracle", "120"]
    done = subprocess.run(argv, cwd=Path(__file__).parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    fixed = dict(re.findall(r"(RAY\d+): (\d+) of", done.stdout))
    assert all(int(fixed[code]) for code in ("RAY101", "RAY201", "RAY301", "RAY504", "RAY701"))
