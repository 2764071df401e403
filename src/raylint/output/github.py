"""GitHub Actions' workflow commands, which become annotations on the pull request."""

from __future__ import annotations

import os
from collections.abc import Sequence

from raylint.engine.identity import Documents, span_in_file
from raylint.findings import Finding
from raylint.output import concise
from raylint.output.terminal import Terminal
from raylint.output.text import location, printable, shown_path

_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = {**_IN_DATA, **str.maketrans({":": "%3A", ",": "%2C"})}


def render(findings: Sequence[Finding], documents: Documents) -> str:
    return "".join(_annotation(finding, documents) for finding in findings)


def _annotation(finding: Finding, documents: Documents) -> str:
    path, _, start, end = span_in_file(finding.span, documents)
    properties: dict[str, object] = {
        "title": f"raylint ({finding.code} {finding.name})",
        "file": shown_path(path, os.environ.get("GITHUB_WORKSPACE")).replace(os.sep, "/"),
        "line": start.row,
        "endLine": end.row,
    }
    if start.row == end.row:
        properties |= {"col": start.column, "endColumn": end.column}
    listed = ",".join(f"{k}={str(v).translate(_IN_PROPERTIES)}" for k, v in properties.items())
    causes = (f"{location(span)}: {printable(label)}" for span, label in finding.related)
    message = "\n".join([concise.line(finding, Terminal()), *causes])
    return f"::error {printable(listed)}::{message.translate(_IN_DATA)}\n"
