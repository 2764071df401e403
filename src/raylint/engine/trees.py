"""Keeps recently parsed files, since many entries import the same modules."""

from __future__ import annotations

from collections import OrderedDict

from raylint.source.document import Document
from raylint.source.parsing import ParsedFile

# A tree takes twenty to fifty times the memory of its text.
_CHARACTERS_KEPT = 2_000_000


class RecentTrees:
    def __init__(self) -> None:
        self._files: OrderedDict[str, ParsedFile] = OrderedDict()
        self._size = 0

    def parse(self, document: Document) -> ParsedFile:
        """Raises UnreadableFile."""
        file = self._files.pop(document.path, None)
        self._size -= len(file.text) if file is not None else 0
        if file is None or file.document.data != document.data:
            file = ParsedFile(document)
        self._files[document.path] = file
        self._size += len(file.text)
        while self._size > _CHARACTERS_KEPT and len(self._files) > 1:
            self._size -= len(self._files.popitem(last=False)[1].text)
        return file


TREES = RecentTrees()
