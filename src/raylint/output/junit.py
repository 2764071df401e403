"""JUnit XML in the shape of ruff's: a suite for each file, and a failed case for each finding."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from raylint.findings import Finding
from raylint.output.text import location, printable, shown_path

_PACKAGE = "org.raylint"


def render(findings: Sequence[Finding]) -> str:
    root = Element("testsuites", {"name": "raylint", **_totals(len(findings))})
    for path, group in groupby(findings, key=lambda each: each.span.path):
        found, name = list(group), printable(shown_path(path))
        suite = _suite(root, name, len(found))
        for finding in found:
            _add_case(suite, name, finding)
    if not findings:  # Some readers refuse a report that has no test.
        passed = {"name": "No errors found", "classname": "raylint"}
        SubElement(_suite(root, "raylint", 0), "testcase", passed)
    indent(root, "    ")
    text = tostring(root, encoding="us-ascii").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _totals(failures: int) -> dict[str, str]:
    return {"tests": str(failures or 1), "failures": str(failures), "errors": "0"}


def _suite(root: Element, name: str, failures: int) -> Element:
    attributes = {"name": name, **_totals(failures), "disabled": "0", "package": _PACKAGE}
    return SubElement(root, "testsuite", attributes)


def _add_case(suite: Element, file: str, finding: Finding) -> None:
    _, cell, (row, column), _ = finding.span
    attributes = {"name": f"{_PACKAGE}.{finding.code}", "classname": os.path.splitext(file)[0]}
    case = SubElement(suite, "testcase", attributes, line=str(row), column=str(column))
    message, in_cell = printable(finding.message), "" if cell is None else f"cell {cell}, "
    causes = (f"{location(span)}: {printable(label)}" for span, label in finding.related)
    failure = SubElement(case, "failure", message=message)
    failure.text = "\n".join([f"{in_cell}line {row}, col {column}, {message}", *causes])
