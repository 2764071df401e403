"""An array in the shape of ruff's, with `name`, `related`, `withheld` and edits' files added."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from raylint.findings import Finding, Fix, Place, Span, place_of
from raylint.output.text import shown_path


def render(findings: Sequence[Finding], withheld: Mapping[Place, str]) -> str:
    rows = [_finding(each, withheld.get(place_of(each))) for each in findings]
    return json.dumps(rows, indent=2) + "\n"


def _finding(finding: Finding, withheld: str | None) -> dict[str, Any]:
    return {
        "code": finding.code,
        "name": finding.name,
        "message": finding.message,
        "filename": shown_path(finding.span.path),
        **_place(finding.span),
        "fix": finding.fix and _fix(finding.fix),
        "withheld": withheld,
        "related": [
            {"filename": shown_path(span.path), **_place(span), "message": message}
            for span, message in finding.related
        ],
    }


def _fix(fix: Fix) -> dict[str, Any]:
    edits = [
        {"content": edit.content, "filename": shown_path(edit.span.path), **_place(edit.span)}
        for edit in fix.edits
    ]
    return {"applicability": fix.applicability, "message": fix.message, "edits": edits}


def _place(span: Span) -> dict[str, Any]:
    return {"cell": span.cell, "location": span.start._asdict(), "end_location": span.end._asdict()}
