"""Makes fixes in one file's bytes, and refuses a result that is not sound."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from raylint.analysis.syntax.lexical import FileNames
from raylint.engine.edits import Shift, overlap, shifts_of, written_by
from raylint.engine.trees import TREES
from raylint.errors import UnreadableFile
from raylint.findings import Edit
from raylint.fixing.editor import TYPE_PRAGMA
from raylint.fixing.meanings import require_sound_names
from raylint.fixing.plan import CannotFix
from raylint.fixing.unused_imports import removal_of_one, used_imports
from raylint.source.document import Document
from raylint.source.syntax import comments_in, compiles

_INVALID = "the result would not be valid Python"


class Rewritten(NamedTuple):
    document: Document
    steps: list[list[Shift]]
    """The fixes, and then each tidying of the imports."""


def rewritten(
    before: Document, edits: Sequence[Edit], is_exported: Callable[[str], bool]
) -> Rewritten | str:
    """The result, or why there is none. `is_exported` says whether other files use a name."""
    if overlap(edits):
        return "its edits overlap"
    try:
        after = Document(before.path, before.edited(set(edits)))
    except (UnreadableFile, ValueError):
        return "its text does not fit the file, or the file's encoding"
    steps = [shifts_of(before, edits)]
    try:
        old, new = (FileNames(TREES.parse(each)) for each in (before, after))
        require_sound_names(old, new, list(written_by(steps[0])))
        used_before = used_imports(old)
        while removal := removal_of_one(new, used_before, is_exported):
            steps.append(shifts_of(after, removal))
            after = Document(before.path, after.edited(removal))
            new = FileNames(TREES.parse(after))
    except CannotFix as refusal:
        return refusal.reason
    except (UnreadableFile, ValueError):
        return _INVALID
    flaws = map(_flaw, _cell_texts(before), _cell_texts(after))
    return next(filter(None, flaws), None) or Rewritten(after, steps)


def _cell_texts(document: Document) -> list[str]:
    return [document.text[cell.start : cell.start + len(cell.source)] for cell in document.cells]


def _flaw(old: str, new: str) -> str | None:
    if old == new:
        return None
    # A notebook's cell that does not parse is blanked, which must not pass for an empty one.
    was_blanked = new.isspace() and new.count(" ") > 1
    # Code that is newer than this Python does not compile before or after; libcst has parsed it.
    if was_blanked or (not compiles(new) and compiles(old)):
        return _INVALID
    lost: Counter[str] = comments_in(old) - comments_in(new)
    return None if all(map(TYPE_PRAGMA.fullmatch, lost)) else "a comment would be lost"
