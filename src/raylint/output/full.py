"""The concise line, then the source with the finding and its causes marked, then the remedy."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping, Sequence

from raylint.engine.identity import Documents
from raylint.findings import Finding, Fix, Place, Span, place_of
from raylint.output import concise
from raylint.output.excerpt import Excerpt, Mark, cropped, gutter, room_beside, visible
from raylint.output.terminal import BLUE, BOLD, CYAN, GREEN, RED, Terminal, width_of
from raylint.output.text import location, printable, shown_path
from raylint.source.document import LINE_END, Cell
from raylint.source.encoding import Replacement, replace_in_text

_MOST_ROWS_OF_A_FIX = 14
_INDENT = "    "

_Change = tuple[int, str, str]
"""A row's number, "-" or "+", and its text."""


def render(
    findings: Sequence[Finding],
    documents: Documents,
    terminal: Terminal,
    withheld: Mapping[Place, str],
) -> str:
    blocks = (_finding(f, documents, terminal, withheld.get(place_of(f))) for f in findings)
    return "".join("\n".join(lines) + "\n\n" for lines in blocks)


def _finding(
    finding: Finding, documents: Documents, terminal: Terminal, withheld: str | None
) -> Iterator[str]:
    yield from _heading(finding, terminal)
    changes = _changes(finding.fix, finding.span.path, documents) if finding.fix else []
    spans = [finding.span, *(span for span, _ in finding.related)]
    digits = len(str(max([*(span.end.row for span in spans), *(row for row, _, _ in changes)])))
    bar = gutter(terminal, digits)
    for index, (span, marks) in enumerate(_marks_by_cell(finding)):
        cell = _cell_of(span, documents)
        if index:
            arrow = terminal.paint(f"{'':{digits}}:::", BOLD, BLUE)
            labels = "" if cell else ": " + "; ".join(mark.label for mark in marks)
            yield f"{arrow} {location(span)}{printable(labels)}"
        if cell is not None:
            yield from (bar, *Excerpt(cell.lines, marks, terminal, digits).lines(), bar)
    lead = f"{gutter(terminal, digits, bar='=')} {terminal.paint('help:', BOLD, CYAN)} "
    yield from terminal.wrap(printable(_help(finding)), lead, " " * width_of(lead))
    yield from _preview(changes, terminal, digits)
    lead = f"{gutter(terminal, digits, bar='=')} {terminal.paint('note:', BOLD, CYAN)} "
    for note in _notes(finding, withheld):
        yield from terminal.wrap(printable(note), lead, " " * width_of(lead))


def _notes(finding: Finding, withheld: str | None) -> Iterator[str]:
    edited = {edit.span.path for edit in finding.fix.edits} if finding.fix else set()
    if others := sorted(edited - {finding.span.path}):
        yield f"the fix changes {', '.join(map(shown_path, others))} with it"
    if withheld:
        yield f"no {'safe fix' if finding.fix else 'fix'}: {withheld}"


def _heading(finding: Finding, terminal: Terminal) -> list[str]:
    """The remedy starts a line of its own, if the heading is no longer for it."""
    line = concise.line(finding, terminal)
    outcome, _, remedy = line.rpartition("; ")
    joined = terminal.wrap(line, rest=_INDENT)
    parted = [*terminal.wrap(f"{outcome};", rest=_INDENT), *terminal.wrap(remedy, _INDENT, _INDENT)]
    return parted if outcome and len(parted) == len(joined) else joined


def _help(finding: Finding) -> str:
    if finding.fix is None:
        return finding.message.rpartition("; ")[2]
    return f"{finding.fix.message} ({finding.fix.applicability} fix)"


def _marks_by_cell(finding: Finding) -> list[tuple[Span, list[Mark]]]:
    """The marks of each script or cell, with the first place in it. The finding's own is first."""
    own = finding.span
    label = next((label for span, label in finding.related if span == own), "")
    primary = Mark(own.start, own.end, "^", concise.colour_of(finding.code, finding.message), label)
    groups = {(own.path, own.cell): (own, [primary])}
    for span, label in dict.fromkeys(finding.related):
        if span != own:
            _, marks = groups.setdefault((span.path, span.cell), (span, []))
            marks.append(Mark(span.start, span.end, "-", BLUE, label))
    return list(groups.values())


def _cell_of(span: Span, documents: Documents) -> Cell | None:
    """None if there is nothing to show: the file is unreadable, or has just been changed."""
    document = documents(span.path)
    cells = document.cells if document is not None else []
    found = (cell for cell in cells if cell.number == span.cell)
    return next((cell for cell in found if span.end.row <= len(cell.lines)), None)


def _changes(fix: Fix, path: str, documents: Documents) -> list[_Change]:
    by_cell: dict[Cell, list[Replacement]] = {}
    edits = {edit for edit in fix.edits if edit.span.path == path}
    for span, _, content in sorted(edits, key=lambda e: (e.span.cell or 0, e.span.start)):
        if (cell := _cell_of(span, documents)) is None:
            return []
        replacement = Replacement(cell.offset(span.start), cell.offset(span.end), content)
        by_cell.setdefault(cell, []).append(replacement)
    changes: list[_Change] = []
    for cell, replacements in by_cell.items():
        old, new = cell.lines, LINE_END.split(replace_in_text(cell.source, sorted(replacements)))
        for tag, start, end, new_start, new_end in difflib.SequenceMatcher(
            None, old, new
        ).get_opcodes():
            if tag != "equal":
                changes += ((row + 1, "-", old[row]) for row in range(start, end))
                changes += ((row + 1, "+", new[row]) for row in range(new_start, new_end))
    return changes


def _preview(changes: list[_Change], terminal: Terminal, digits: int) -> Iterator[str]:
    shown = [(row, sign, visible(text)) for row, sign, text in changes[:_MOST_ROWS_OF_A_FIX]]
    room = room_beside(terminal, digits)
    texts = [text for _, _, text in shown if text.strip()]
    fits = all(width_of(text) <= room for text in texts)
    indent = 0 if fits else min(len(text) - len(text.lstrip(" ")) for text in texts)
    for row, sign, text in shown:
        line = f"{sign} {cropped(text[indent:], 0, room)}".rstrip()
        colour = GREEN if sign == "+" else RED
        yield gutter(terminal, digits, row, bar="") + terminal.paint(line, colour)
    if len(changes) > len(shown):
        yield f"{terminal.paint('...', BOLD, BLUE)} --diff shows the whole fix"
