"""Removes the imports whose last use a fix has taken away."""

from __future__ import annotations

import os
import re

import libcst as cst

from raylint.analysis.lexical import FileNames, Import
from raylint.findings import Edit
from raylint.fixing.editor import CannotFix, Editor
from raylint.source.syntax import strings_and_comments
from raylint.source.tree import dotted_name


def used_imports(names: FileNames) -> set[tuple[str, str]]:
    """The name and source of each import that something reads."""
    return {(each.name, each.loaded) for each in names.imports.values() if _is_used(names, each)}


def _is_used(names: FileNames, imported: Import) -> bool:
    uses = names.uses_of(imported)
    if imported.meaning == imported.loaded:
        return bool(uses)
    # `import a.b` is needed by uses of `a.b`, and by any use of `a` that no other import serves.
    chains = [dotted_name(names.chain_from(use)) for use in uses]
    beside = (e for e in names.imports.values() if names.block_of(e) is names.block_of(imported))
    is_alone = not any(each.name == imported.name and each != imported for each in beside)
    return any(is_alone or f"{chain}.".startswith(f"{imported.loaded}.") for chain in chains)


def removal_of_one(names: FileNames, used_before: set[tuple[str, str]]) -> tuple[Edit, ...]:
    """The edits that remove one import that was used and no longer is; none if there is none."""
    if os.path.basename(names.file.path) == "__init__.py":
        return ()
    # `__all__` and annotations name things in strings.
    quoted = " ".join(m[0] for m in strings_and_comments(names.file.text) if m[0][0] != "#")
    for each in names.imports.values():
        if (each.name, each.loaded) not in used_before or _is_used(names, each):
            continue
        if re.search(rf"""['"\[]{each.name}['"\].]""", quoted) and each.meaning == each.loaded:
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
