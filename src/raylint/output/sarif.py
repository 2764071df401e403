"""SARIF 2.1.0, as GitHub's code scanning takes it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from raylint.engine.edits import by_file
from raylint.engine.identity import Documents, span_in_file
from raylint.findings import Finding, Fix, Span
from raylint.output.rules import page_of
from raylint.output.text import message_with_cell
from raylint.project.files import relative_path
from raylint.rules.catalog import RuleInfo, catalog, runs_to_the_end
from raylint.version import __version__

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LONGEST_DESCRIPTION = 1024


def render(findings: Sequence[Finding], documents: Documents) -> str:
    codes = sorted({finding.code for finding in findings})
    rules = [_rule(catalog()[code]) for code in codes]
    run = {
        "tool": {"driver": {"name": "raylint", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, codes.index(each.code), documents) for each in findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _level(code: str, message: str = "") -> str:
    return "warning" if runs_to_the_end(code, message) else "error"


def _rule(rule: RuleInfo) -> dict[str, Any]:
    page = page_of(rule)
    description = " ".join(" ".join(rule.page.split("\n\n")[:2]).split())
    if len(description) > _LONGEST_DESCRIPTION:
        description = description[:_LONGEST_DESCRIPTION].rpartition(". ")[0] + "."
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": description},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": _level(rule.code)},
    }


def _result(finding: Finding, rule_index: int, documents: Documents) -> dict[str, Any]:
    result = {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": _level(finding.code, finding.message),
        "message": _message_with_links(finding),
        "locations": [_location(finding.span, documents)],
        "relatedLocations": [
            {"id": number, **_location(span, documents), "message": _message(label)}
            for number, (span, label) in enumerate(finding.related, 1)
        ],
    }
    # SARIF cannot say that a fix is unsafe, and a cell's text is not that of the notebook's JSON.
    fix = finding.fix
    if fix and fix.applicability == "safe" and all(edit.span.cell is None for edit in fix.edits):
        result["fixes"] = [_fix(fix)]
    return result


def _message(text: str) -> dict[str, str]:
    """A single brace would start a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _message_with_links(finding: Finding) -> dict[str, str]:
    """GitHub shows a related location only where the message links to it."""
    # In a user's text, such as `steps[0](1)`, brackets must not make a link.
    text = re.sub(r"\[([^\[\]]*)\](?=\()|\](?=\()", _escaped, message_with_cell(finding))
    links = (
        "[" + re.sub(r"[\\\[\]]", _escaped, label) + f"]({number})"
        for number, (_, label) in enumerate(finding.related, 1)
    )
    return _message("\n".join([text, *links]))


def _escaped(match: re.Match[str]) -> str:
    return re.sub(r"[\\\[\]]", r"\\\g<0>", match[0])


def _fix(fix: Fix) -> dict[str, Any]:
    changes = [
        {
            "artifactLocation": _artifact(path),
            "replacements": [
                {"deletedRegion": _region(edit.span), "insertedContent": {"text": edit.content}}
                for edit in sorted(edits)
            ],
        }
        for path, edits in by_file(fix.edits).items()
    ]
    return {"description": _message(fix.message), "artifactChanges": changes}


def _location(span: Span, documents: Documents) -> dict[str, Any]:
    span = span_in_file(span, documents)
    return {"physicalLocation": {"artifactLocation": _artifact(span.path), "region": _region(span)}}


def _artifact(path: str) -> dict[str, str]:
    relative = relative_path(path)
    name = os.fsencode(relative)
    if os.path.isabs(relative):  # It is on another drive.
        return {"uri": "file:" + ("" if relative.startswith("//") else "///") + quote(name, "/:")}
    return {"uri": quote(name)}


def _region(span: Span) -> dict[str, int]:
    start, end = span.start, span.end
    return {
        "startLine": start.row,
        "startColumn": start.column,
        "endLine": end.row,
        "endColumn": end.column,
    }
