"""`--statistics`: how many findings each rule has, the most frequent first."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from raylint.findings import Finding
from raylint.output.concise import colour_of
from raylint.output.terminal import BOLD, Terminal


class _Tally(NamedTuple):
    code: str
    name: str
    total: int
    safe: int
    unsafe: int


def _tallies(findings: Sequence[Finding]) -> list[_Tally]:
    totals = Counter((each.code, each.name) for each in findings)
    fixes = Counter((each.code, each.fix.applicability) for each in findings if each.fix)
    tallies = (
        _Tally(code, name, total, fixes[code, "safe"], fixes[code, "unsafe"])
        for (code, name), total in totals.items()
    )
    return sorted(tallies, key=lambda each: (-each.total, each.code))


def render(findings: Sequence[Finding], terminal: Terminal) -> str:
    tallies = _tallies(findings)
    digits = max((len(str(each.total)) for each in tallies), default=0)
    width = max((len(each.name) for each in tallies), default=0)
    lines = []
    for code, name, total, safe, unsafe in tallies:
        grades = (
            f"{count} {grade} fix{'' if count == 1 else 'es'}"
            for count, grade in ((safe, "safe"), (unsafe, "unsafe"))
            if count
        )
        painted = terminal.paint(code, BOLD, colour_of(code))
        lines.append(f"{total:>{digits}}  {painted}  {name:<{width}}  {', '.join(grades)}".rstrip())
    return "".join(f"{line}\n" for line in lines)


def render_json(findings: Sequence[Finding]) -> str:
    rows = [
        {"code": code, "name": name, "count": total, "safe_fixes": safe, "unsafe_fixes": unsafe}
        for code, name, total, safe, unsafe in _tallies(findings)
    ]
    return json.dumps(rows, indent=2) + "\n"
