"""Keeps recently parsed files, since many entries import the same modules."""

from __future__ import annotations

from collections import OrderedDict

from raylint.source.document import Document
from raylint.source.parsing import ParsedFile

# A tree takes about a hundred times the memory of its text.
_CHARACTERS_KEPT = int(__import__("os").environ.get("K",1_500_000))


class RecentTrees:
    def __init__(self) -> None:
        self._files: OrderedDict[str, ParsedFile] = OrderedDict()

    def parse(self, document: Document) -> ParsedFile:
        """Raises UnreadableFile."""
        file = self._files.pop(document.path, None)
        if file is None or file.document.data != document.data:
            file = ParsedFile(document)
        self._files[document.path] = file
        size = sum(len(each.text) for each in self._files.values())
        while size > _CHARACTERS_KEPT and len(self._files) > 1:
            size -= len(self._files.popitem(last=False)[1].text)
        return file


TREES = RecentTrees()
