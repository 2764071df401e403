"""Every fixture's findings, word for word: messages, columns, causes and fixes.

After a change that is meant to alter them, run `make snapshots` and read the diff.
"""

import os
from pathlib import Path

import pytest
from fixture_cases import CASES, check

SNAPSHOTS = Path(__file__).parent / "snapshots"


def place(span, folder):
    name = Path(span.path).relative_to(folder).as_posix()
    return f"{name}:{span.start.row}:{span.start.column}-{span.end.row}:{span.end.column}"


def described(case, folder):
    for finding in check(case.write(folder), case.code):
        yield f"{case.name}: {place(finding.span, folder)} {finding.message}\n"
        for cause in finding.related:
            yield f"    cause: {place(cause.span, folder)} {cause.message}\n"
        if finding.fix is not None:
            yield f"    {finding.fix.applicability} fix: {finding.fix.message}\n"


@pytest.mark.parametrize("code", sorted({case.code for case in CASES}))
def test_findings_are_as_recorded(code, tmp_path):
    cases = (case for case in CASES if case.code == code)
    text = "".join(line for case in cases for line in described(case, tmp_path / case.name))
    snapshot = SNAPSHOTS / f"{code}.txt"
    if os.environ.get("RAYLINT_WRITE_SNAPSHOTS"):
        snapshot.write_text(text, encoding="utf-8", newline="\n")
    assert text == snapshot.read_text(encoding="utf-8")
