"""Types into a script through the language server, and measures the wait and the memory."""

from __future__ import annotations

import runpy
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

EDITS, WARM_UP = 1_000, 100
_CLIENT = Path(__file__).resolve().parents[1] / "tests" / "lsp_client.py"


def typing_in(script: Path, command: Sequence[str | Path]) -> tuple[float, float, float]:
    """The median seconds to diagnostics, and the megabytes after the warm-up and at the end."""
    waits, memory = [], {}
    with runpy.run_path(str(_CLIENT))["Client"](script.parent, list(map(str, command))) as client:
        client.open(script.name, f"{script.read_text()}edit = 0\n").diagnostics(script.name)
        for edit in range(1, EDITS + 1):
            start = time.perf_counter()
            client.replace(script.name, f"edit = {edit - 1}\n", f"edit = {edit}\n")
            if "RAY001" in client.codes(script.name):
                raise SystemExit("the script was not analysed")
            waits.append(time.perf_counter() - start)
            if edit in (WARM_UP, EDITS):
                memory[edit] = _megabytes(client.process.pid)
    return statistics.median(waits), memory[WARM_UP], memory[EDITS]


def _megabytes(process: int) -> float:
    status = Path(f"/proc/{process}/status")
    if status.exists():
        return int(status.read_text().partition("VmRSS:")[2].split()[0]) / 1024
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) / 1024
