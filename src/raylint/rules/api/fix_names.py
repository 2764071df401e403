"""Points uses of Ray's names at other names, moving their imports where a person would."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

import libcst as cst

from raylint.analysis.syntax.lexical import Import
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.fixing.editor import Editor
from raylint.fixing.imports import qualified_name_for
from raylint.fixing.moved_imports import move_imports
from raylint.fixing.plan import CannotFix
from raylint.source.tree import dotted_name

NewNames = Mapping[cst.CSTNode, str]
"""The dotted name that each node should mean. It may end in `().method`."""


def callee_of(call: Call) -> cst.CSTNode:
    return getattr(call.site.node, "func", call.site.node)


def repoint(
    editor: Editor, wanted: NewNames, willing: NewNames | None = None, side: Side | None = None
) -> list[cst.CSTNode]:
    """Changes the `wanted` nodes, and those of the `willing` that share an import with them.

    It returns all that it changed. With a `side`, the new names are right on that side alone.
    """
    moves: dict[Import, str] = {}
    changed = list(wanted)
    for node, new in wanted.items():
        if editor.names.written_name(node) is None:
            raise CannotFix("it is called through a variable, which may hold something else")
        if imported := _movable_import(editor, node, {**(willing or {}), **wanted}):
            moves[imported] = new.rpartition(".")[0]
            changed += (use for use in editor.names.uses_of(imported) if use in (willing or ()))
        else:
            name, call, method = new.partition("()")
            editor.replace(node, qualified_name_for(editor, name, node) + call + method)
    for imported in moves:
        _only_if_not_reexported(editor, imported)
    move_imports(editor, moves)
    if side is not None:
        for node in changed:
            editor.only_for(side, node)
    return changed


def _movable_import(editor: Editor, node: cst.CSTNode, new_names: NewNames) -> Import | None:
    """The `from` import of a name, if all of its uses want the same member of one other module."""
    names, new = editor.names, new_names[node]
    bindings = names.bindings(node.value, node) if isinstance(node, cst.Name) else []
    imported = names.imports.get(bindings[0]) if len(bindings) == 1 else None
    if imported is None or "()" in new or new in names.loaded_names:
        return None
    if dotted_name(imported.alias.name) != new.rpartition(".")[2]:
        return None
    follows = (
        new_names.get(use) == new or editor.file.enclosing(use, cst.Annotation) is not None
        for use in names.uses_of(imported)
    )
    return imported if all(follows) else None


def _only_if_not_reexported(editor: Editor, imported: Import) -> None:
    folder, file = os.path.split(editor.file.path)
    stem = os.path.basename(folder) if file == "__init__.py" else os.path.splitext(file)[0]
    module, name = re.escape(stem), re.escape(imported.name)
    editor.only_if_unread(rf"\b{module}(?:\.|\s+import\b(?:\s*\([^)]*|[^\n]*)\b){name}\b")
