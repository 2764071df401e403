"""raylint's findings and edits, as the editor sees them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import Path

from lsprotocol import types

from raylint.engine.identity import span_in_file
from raylint.errors import UnreadableFile
from raylint.findings import Finding, Span
from raylint.project.files import FileStore
from raylint.rules.catalog import runs_to_the_end
from raylint.server.buffers import Buffer, Snapshot
from raylint.server.positions import Lines
from raylint.source.document import Cell, Document
from raylint.source.encoding import decode_source

SOURCE = "raylint"


class View:
    def __init__(self, files: Snapshot, store: FileStore, encoding: str) -> None:
        self.files, self._store, self._encoding = files, store, encoding
        self._documents: dict[str, Document | None] = {}
        self._lines: dict[tuple[str, int | None], Lines] = {}

    def document(self, path: str) -> Document | None:
        if path not in self._documents:
            try:
                self._documents[path] = Document(path, self._store.read(path))
            except (OSError, UnreadableFile):
                self._documents[path] = None
        return self._documents[path]

    def path_of(self, uri: str) -> str | None:
        """That of the code which the buffer is, or is a cell of."""
        for path, file in self.files.items():
            if file.is_code and any(buffer.uri == uri for buffer in file.buffers.values()):
                return path
        return None

    def location(self, span: Span) -> types.Location:
        buffers = self.files[span.path].buffers if span.path in self.files else {}
        if span.cell not in buffers:
            span = span_in_file(span, self.document)
        # What is said of a whole notebook goes to its first cell.
        buffer = buffers.get(span.cell) or next(iter(buffers.values()), None)
        if (key := (span.path, span.cell)) not in self._lines:
            text = buffer.text if buffer else self._saved_text(span.path)
            self._lines[key] = Lines(text, self._encoding)
        uri = buffer.uri if buffer else Path(span.path).as_uri()
        return types.Location(uri, self._lines[key].range_of(span.start, span.end))

    def _saved_text(self, path: str) -> str:
        try:
            return decode_source(self._store.read(path)).text
        except (OSError, UnreadableFile):
            return self._store.text(path) or ""

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        severity = types.DiagnosticSeverity
        return types.Diagnostic(
            range=self.location(finding.span).range,
            message=finding.message,
            severity=severity.Warning
            if runs_to_the_end(finding.code, finding.message)
            else severity.Error,
            code=finding.code,
            source=SOURCE,
            related_information=[
                types.DiagnosticRelatedInformation(self.location(span), label)
                for span, label in finding.related
            ],
        )

    def diagnostics(self, findings: Iterable[Finding]) -> dict[str, list[types.Diagnostic]]:
        """By URI, with a list for every open buffer of code."""
        code = (file for file in self.files.values() if file.is_code)
        by_uri: dict[str, list[types.Diagnostic]] = {
            buffer.uri: [] for file in code for buffer in file.buffers.values()
        }
        for finding in findings:
            by_uri.setdefault(self.location(finding.span).uri, []).append(self.diagnostic(finding))
        return by_uri

    def edits_to(self, changed: Iterable[Document]) -> dict[Buffer, list[types.TextEdit]]:
        """What turns the buffers into these; nothing, unless all that differs is in a buffer."""
        edits = {}
        for after in changed:
            if after.path not in self.files or (before := self.document(after.path)) is None:
                return {}
            for old, new in zip(before.cells, after.cells, strict=True):
                if old.source == new.source:
                    continue
                if (buffer := self.files[after.path].buffers.get(old.number)) is None:
                    return {}
                edits[buffer] = list(_line_edits(old, new, Lines(buffer.text, self._encoding)))
        return edits


def _line_edits(old: Cell, new: Cell, lines: Lines) -> Iterator[types.TextEdit]:
    """Lines that stay are left alone, and so are the cursor and the marks on them."""
    old_starts, new_starts = ([*each.line_starts, len(each.source)] for each in (old, new))
    matcher = SequenceMatcher(None, _whole_lines(old), _whole_lines(new))
    for kind, first, last, new_first, new_last in matcher.get_opcodes():
        if kind != "equal":
            where = lines.range_of(old.position(old_starts[first]), old.position(old_starts[last]))
            yield types.TextEdit(where, new.source[new_starts[new_first] : new_starts[new_last]])


def _whole_lines(cell: Cell) -> list[str]:
    ends = [*cell.line_starts[1:], len(cell.source)]
    return [cell.source[start:end] for start, end in zip(cell.line_starts, ends, strict=True)]
