"""Moves a `report` into the `with` block that it follows."""

from __future__ import annotations

import libcst as cst

from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.plan import CannotFix
from raylint.source.document import LINE_END
from raylint.source.parsing import Site
from raylint.source.tree import walk


def move_into_block(editor: Editor, report: Site, directory: Site) -> Fix:
    file = editor.file
    item, statement = file.parent(directory.node), file.parent(report.node)
    block = file.parent(item) if isinstance(item, cst.WithItem) else None
    # With another item, such as an open file, the report would come before that is flushed.
    if not isinstance(block, cst.With) or len(block.items) != 1:
        raise CannotFix("the folder is not the only item of a `with` block")
    if not isinstance(statement, cst.Expr) or not isinstance(block.body, cst.IndentedBlock):
        raise CannotFix("the report is not a statement of its own, or the block is on one line")
    line, around = editor.whole_line(statement), file.parent(block)
    siblings = list(around.body) if isinstance(around, cst.IndentedBlock) else []
    if line not in siblings[1:] or siblings[siblings.index(line) - 1] is not block:
        raise CannotFix("other code stands between the block and the report")
    strings = (n for n in walk(line) if isinstance(n, cst.SimpleString | cst.FormattedString))
    if any(LINE_END.search(editor.source(each)) for each in strings):
        raise CannotFix("indenting it would change a string of several lines")
    outer, inner = editor.indentation(line), editor.indentation(block.body.body[-1])
    end_of_block, end = editor.line_end(file.extent(block)[1]), file.extent(line)[1]
    for ending in LINE_END.finditer(file.text, end_of_block, end):
        start = ending.end()
        text = file.text[start : editor.line_end(start)]
        is_blocks_comment = text.startswith(inner) and start < file.extent(line)[0] - len(outer)
        if text.strip() and text.startswith(outer) and not is_blocks_comment:
            editor.replace_text(start, start + len(outer), inner)
    return editor.safe("move the report into the block")
