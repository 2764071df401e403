"""flake8's format: one line for each finding."""

from __future__ import annotations

from collections.abc import Sequence

from raylint.findings import Finding
from raylint.output.terminal import BOLD, RED, YELLOW, Terminal
from raylint.output.text import location, printable
from raylint.rules.catalog import runs_to_the_end


def render(findings: Sequence[Finding], terminal: Terminal) -> str:
    return "".join(f"{line(each, terminal)}\n" for each in findings)


def line(finding: Finding, terminal: Terminal) -> str:
    place = terminal.paint(f"{location(finding.span)}:", BOLD)
    code = terminal.paint(finding.code, BOLD, colour_of(finding.code, finding.message))
    return f"{place} {code} {printable(finding.message)}"


def colour_of(code: str, message: str = "") -> str:
    """Red for a crash or a hang, yellow for a run that ends and is wrong or wasteful."""
    return YELLOW if runs_to_the_end(code, message) else RED
