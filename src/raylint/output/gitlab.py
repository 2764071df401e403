"""GitLab's Code Quality report."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Sequence
from typing import Any

from raylint.engine.identity import Documents, identity_of, span_in_file
from raylint.findings import Finding, Span
from raylint.output.text import message_with_cell, shown_path
from raylint.project.files import digest_of
from raylint.rules.catalog import runs_to_the_end


def render(findings: Sequence[Finding], documents: Documents) -> str:
    seen: Counter[str] = Counter()
    issues = []
    for finding in findings:
        path = shown_path(finding.span.path, os.environ.get("CI_PROJECT_DIR")).replace(os.sep, "/")
        # With no line number in it, a finding that only moves is not taken for a new one.
        identity = identity_of(finding, documents)
        key = ascii((path, identity.code, identity.scope, identity.essence))
        seen[key] += 1
        span = span_in_file(finding.span, documents)._replace(path=path)
        issues.append(_issue(finding, span, digest_of(f"{key} {seen[key]}".encode())))
    return json.dumps(issues, indent=2) + "\n"


def _issue(finding: Finding, span: Span, fingerprint: str) -> dict[str, Any]:
    return {
        "description": f"{finding.code} {message_with_cell(finding)}",
        "check_name": finding.code,
        "severity": "major" if runs_to_the_end(finding.code, finding.message) else "critical",
        "fingerprint": fingerprint,
        "location": {"path": span.path, "lines": {"begin": span.start.row, "end": span.end.row}},
    }
