"""The documents that the editor has open, and the files that they stand for."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from raylint.project.files import SOURCE_SUFFIXES
from raylint.server.positions import Lines
from raylint.source.document import is_notebook
from raylint.source.encoding import encode_like_source

_JUPYTERLAB_COPIES = f"{os.sep}.virtual_documents{os.sep}"


class Buffer(NamedTuple):
    """A text file, or one cell of a notebook."""

    uri: str
    version: int
    language: str
    text: str


class OpenFile(NamedTuple):
    data: bytes
    buffers: dict[int | None, Buffer]
    """By the number of the cell; a text file's is None."""
    is_code: bool = True


Snapshot = dict[str, OpenFile]
"""By path. It is never changed, so another thread can read it."""


class Buffers:
    """pygls can keep these too, but it takes a form feed or a U+2028 for the end of a line."""

    def __init__(self, folder: str, encoding: str) -> None:
        self._folder, self.encoding = folder, encoding
        self._texts: dict[str, Buffer] = {}
        self._notebooks: dict[str, list[types.NotebookCell]] = {}

    def get(self, uri: str) -> Buffer | None:
        return self._texts.get(uri)

    def open(self, items: Iterable[types.TextDocumentItem]) -> None:
        for item in items:
            self._texts[item.uri] = Buffer(item.uri, item.version, item.language_id, item.text)

    def close(self, items: Iterable[types.TextDocumentIdentifier]) -> None:
        for item in items:
            self._texts.pop(item.uri, None)

    def change(
        self,
        document: types.VersionedTextDocumentIdentifier,
        changes: Sequence[types.TextDocumentContentChangeEvent],
    ) -> None:
        if (buffer := self._texts.get(document.uri)) is None:
            return
        text = buffer.text
        for change in changes:
            start, end = 0, len(text)
            if isinstance(change, types.TextDocumentContentChangePartial):
                lines = Lines(text, self.encoding)
                start, end = sorted(map(lines.offset_of, (change.range.start, change.range.end)))
            text = text[:start] + change.text + text[end:]
        self._texts[document.uri] = buffer._replace(version=document.version, text=text)

    def open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        self._notebooks[params.notebook_document.uri] = list(params.notebook_document.cells)
        self.open(params.cell_text_documents)

    def close_notebook(self, params: types.DidCloseNotebookDocumentParams) -> None:
        for cell in self._notebooks.pop(params.notebook_document.uri, ()):
            self._texts.pop(cell.document, None)

    def change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        cells, change = self._notebooks.get(params.notebook_document.uri), params.change.cells
        if cells is None or change is None:
            return
        if (structure := change.structure) is not None:
            array = structure.array
            cells[array.start : array.start + array.delete_count] = array.cells or ()
            self.close(structure.did_close or ())
            self.open(structure.did_open or ())
        replaced = {cell.document: cell for cell in change.data or ()}
        cells[:] = [replaced.get(cell.document, cell) for cell in cells]
        for content in change.text_content or ():
            self.change(content.document, content.changes)

    def snapshot(self) -> Snapshot:
        return dict((*self._text_files(), *self._notebook_files()))

    def _text_files(self) -> Iterator[tuple[str, OpenFile]]:
        in_cells = {cell.document for cells in self._notebooks.values() for cell in cells}
        for uri, buffer in self._texts.items():
            if uri in in_cells or (path := self._path_of(uri)) is None:
                continue
            is_python = buffer.language == "python"
            # JupyterLab and jupytext show a notebook as one script.
            if is_python and is_notebook(path) and not buffer.text.lstrip().startswith("{"):
                path = path.replace(_JUPYTERLAB_COPIES, os.sep) + ".py"
            data = encode_like_source(buffer.text.removeprefix("\ufeff"))
            yield path, OpenFile(data, {None: buffer}, is_python or path.endswith(SOURCE_SUFFIXES))

    def _notebook_files(self) -> Iterator[tuple[str, OpenFile]]:
        for uri, cells in self._notebooks.items():
            if (path := self._path_of(uri)) is None:
                continue
            code: dict[int | None, Buffer] = {
                number: buffer
                for number, cell in enumerate(cells, 1)
                if cell.kind == types.NotebookCellKind.Code
                if (buffer := self._texts.get(cell.document)) and buffer.language == "python"
            }
            rows = [
                {"cell_type": "code", "source": code[number].text} if number in code else {}
                for number in range(1, len(cells) + 1)
            ]
            data = json.dumps({"cells": rows}).encode()
            yield path if is_notebook(path) else f"{path}.ipynb", OpenFile(data, code)

    def _path_of(self, uri: str) -> str | None:
        """None for what is no file of the project, such as the old side of a diff."""
        if uri.startswith("untitled:"):
            path = os.path.join(self._folder, unquote(urlsplit(uri).path))
        else:
            path = to_fs_path(uri) or ""
        # An editor's buffer that has no name yet may come as `file://`.
        is_file = os.path.basename(path) and "\0" not in path and not os.path.isdir(path)
        return os.path.abspath(path) if is_file else None
