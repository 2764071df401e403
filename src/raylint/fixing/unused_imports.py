"""Removes the imports whose last use a fix has taken away, and those that two fixes both made."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames, Import
from raylint.findings import Edit
from raylint.fixing.editor import Editor
from raylint.fixing.moved_imports import import_to_join, move_imports
from raylint.fixing.plan import CannotFix
from raylint.knowledge.libraries.python import STANDARD_LIBRARY
from raylint.source.magics import is_used_under_mask
from raylint.source.syntax import strings_and_comments
from raylint.source.tree import dotted_name

Usage = dict[tuple[str, str], bool]
"""By an import's name and source, whether it is read: in every scope that has it, if several do."""

_REMOVABLE = STANDARD_LIBRARY | {"ray"}
"""Importing any other package may have effects that the program relies on."""
_KEPT_ON_PURPOSE = re.compile(r"[^\r\n]*#[^\r\n]*(?:\bF401\b|unused-import)")


def used_imports(names: FileNames) -> Usage:
    usage: Usage = {}
    for each in names.imports.values():
        key = each.name, each.loaded
        usage[key] = usage.get(key, True) and _is_used(names, each)
    return usage


def _is_used(names: FileNames, imported: Import) -> bool:
    uses = names.uses_of(imported)
    if imported.meaning == imported.loaded:
        return bool(uses)
    # `import a.b` is needed by uses of `a.b`, and by any use of `a` that no other import serves.
    chains = [dotted_name(names.chain_from(use)) for use in uses]
    beside = (e for e in names.imports.values() if names.block_of(e) is names.block_of(imported))
    is_alone = not any(each.name == imported.name and each != imported for each in beside)
    return any(is_alone or f"{chain}.".startswith(f"{imported.loaded}.") for chain in chains)


def removal_of_one(
    names: FileNames, used_before: Usage, is_exported: Callable[[str], bool]
) -> tuple[Edit, ...]:
    """The edits that remove one import that the fixes have made needless; none if there is none."""
    return _unused(names, used_before, is_exported) or _repeated(names, used_before)


def _repeated(names: FileNames, used_before: Usage) -> tuple[Edit, ...]:
    """Merges a new `from` import into another from the same module."""
    by_statement: dict[cst.CSTNode, list[Import]] = defaultdict(list)
    for each in names.imports.values():
        if isinstance(each.statement, cst.ImportFrom):
            by_statement[each.statement].append(each)
    for statement, group in reversed(by_statement.items()):
        if any((e.name, e.loaded) in used_before or not _is_used(names, e) for e in group):
            continue
        editor, module = Editor(names), group[0].loaded.rpartition(".")[0]
        if import_to_join(editor, group[0], module, avoided={statement}) is not None:
            with suppress(CannotFix):
                move_imports(editor, dict.fromkeys(group, module))
                return editor.safe("").edits
    return ()


def _unused(
    names: FileNames, used_before: Usage, is_exported: Callable[[str], bool]
) -> tuple[Edit, ...]:
    if os.path.basename(names.file.path) == "__init__.py":
        return ()
    # `__all__` and annotations name things in strings.
    quoted = " ".join(m[0] for m in strings_and_comments(names.file.text) if m[0][0] != "#")
    written = "\n".join(cell.source for cell in names.file.document.cells)
    used_names = {name for (name, _), is_used in used_before.items() if is_used}
    for each in names.imports.values():
        if each.loaded.partition(".")[0] not in _REMOVABLE:
            continue
        # One fix may move an import to another module while a second takes its uses away.
        was_used = used_before.get((each.name, each.loaded), each.name in used_names)
        if not was_used or _is_used(names, each):
            continue
        if re.search(rf"""['"\[]{each.name}['"\].]""", quoted) and each.meaning == each.loaded:
            continue
        if is_used_under_mask(each.name, written, names.file.text):
            continue
        if next(names.scopes_around(each.statement)) is names.file.module and is_exported(
            each.name
        ):
            continue
        if _KEPT_ON_PURPOSE.match(names.file.text, names.file.extent(each.alias)[1]):
            continue
        editor, aliases = Editor(names), each.statement.names
        try:
            if isinstance(aliases, cst.ImportStar) or len(aliases) == 1:
                editor.remove_statement(each.statement)
            else:
                editor.remove_item(aliases, each.alias)
            return editor.safe("").edits
        except CannotFix:
            continue
    return ()
