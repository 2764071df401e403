"""Makes fixes in one file's bytes, and refuses a result that is not sound."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from raylint.analysis.syntax.lexical import FileNames
from raylint.errors import UnreadableFile
from raylint.findings import Edit
from raylint.fixing.unused_imports import removal_of_one, used_imports
from raylint.source.document import Document
from raylint.source.parsing import ParsedFile
from raylint.source.syntax import comments_in, compiles


def rewritten(before: Document, edits: Sequence[Edit]) -> Document | None:
    """None if the result would lose a comment or a cell, or would not be valid Python."""
    try:
        after = Document(before.path, before.edited(set(edits)))
        used_before = used_imports(FileNames(ParsedFile(before)))
        while removal := removal_of_one(FileNames(ParsedFile(after)), used_before):
            after = Document(before.path, after.edited(removal))
    except (UnreadableFile, ValueError):
        return None
    for old, new in zip(_cell_texts(before), _cell_texts(after), strict=True):
        if old != new and not _is_sound(old, new):
            return None
    return after


def _cell_texts(document: Document) -> list[str]:
    return [document.text[cell.start : cell.start + len(cell.source)] for cell in document.cells]


def _is_sound(old: str, new: str) -> bool:
    # A notebook's cell that does not parse is blanked, which must not pass for an empty one.
    was_blanked = new.isspace() and new.count(" ") > 1
    lost: Counter[str] = comments_in(old) - comments_in(new)
    # Code that is newer than this Python does not compile before or after; libcst has parsed it.
    return not was_blanked and not lost and (compiles(new) or not compiles(old))
