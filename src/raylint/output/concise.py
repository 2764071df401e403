"""flake8's format: one line for each finding."""

from __future__ import annotations

from collections.abc import Sequence

from raylint.findings import Finding
from raylint.output.text import location, printable


def render(findings: Sequence[Finding]) -> str:
    return "".join(f"{location(f.span)}: {f.code} {printable(f.message)}\n" for f in findings)
