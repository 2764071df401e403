"""The concise line, then the source with the finding and its causes marked, then the remedy."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from raylint.findings import Finding, Span
from raylint.output.text import location, printable
from raylint.source.document import Document

Documents = Callable[[str], Document | None]


def render(findings: Sequence[Finding], documents: Documents) -> str:
    return "".join(_finding(each, documents) for each in findings)


def _finding(finding: Finding, documents: Documents) -> str:
    lines = [f"{location(finding.span)}: {finding.code} {printable(finding.message)}"]
    lines += _excerpt(finding.span, "^", "", documents)
    for span, label in finding.related:
        lines += [f"  ::: {location(span)}", *_excerpt(span, "-", label, documents)]
    if finding.fix is not None:
        lines.append(f"      = {finding.fix.applicability} fix: {printable(finding.fix.message)}")
    return "\n".join(lines) + "\n\n"


def _excerpt(span: Span, mark: str, label: str, documents: Documents) -> list[str]:
    document = documents(span.path)
    if document is None:
        return []
    line = document.cell(span.cell).lines[span.start.row - 1]
    end = span.end.column - 1 if span.end.row == span.start.row else len(line)
    before, through = (len(printable(line[:n].expandtabs(4))) for n in (span.start.column - 1, end))
    marks = f"{' ' * before}{mark * max(through - before, 1)} {printable(label)}".rstrip()
    return [f"{span.start.row:>5} | {printable(line.expandtabs(4))}", f"      | {marks}"]
