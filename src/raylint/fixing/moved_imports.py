"""Takes imported names from another module, where a person would."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

import libcst as cst

from raylint.analysis.syntax.lexical import Import, source_module
from raylint.fixing.editor import Editor, is_preamble
from raylint.fixing.imports import add_to, isort_order
from raylint.fixing.plan import CannotFix


def move_imports(editor: Editor, moves: Mapping[Import, str]) -> None:
    """Takes each name of a `from` import from another module, merging it into an import of that."""
    by_statement: dict[cst.CSTNode, list[Import]] = defaultdict(list)
    for imported in moves:
        by_statement[imported.statement].append(imported)
    additions: dict[cst.Import | cst.ImportFrom, list[str]] = defaultdict(list)
    for group in by_statement.values():
        homeless: dict[str, list[str]] = defaultdict(list)
        for imported in group:
            host = import_to_join(editor, imported, moves[imported], avoided=set(by_statement))
            if host is None:
                homeless[moves[imported]].append(editor.source(imported.alias))
            elif not _already_has(editor, host, imported):
                additions[host].append(editor.source(imported.alias))
        _take_out(editor, group, homeless)
    for statement, members in additions.items():
        add_to(editor, statement, members)


def import_to_join(
    editor: Editor, imported: Import, module: str, avoided: set[cst.CSTNode]
) -> cst.ImportFrom | None:
    """An import from the module that runs whenever this one does, and before any other code."""
    names, file = editor.names, editor.file
    block = names.block_of(imported)
    if not isinstance(block, cst.Module | cst.IndentedBlock):
        return None
    lines: list[cst.CSTNode | None] = list(block.body)
    own = lines.index(file.parent(imported.statement))
    for each in names.imports.values():
        statement = each.statement
        is_alike = each.loaded.rpartition(".")[0] == module and names.block_of(each) is block
        if is_alike and isinstance(statement, cst.ImportFrom) and statement not in avoided:
            between = block.body[own : lines.index(file.parent(statement))]
            if all(map(is_preamble, between)):
                return statement
    return None


def _already_has(editor: Editor, host: cst.ImportFrom, imported: Import) -> bool:
    aliases = () if isinstance(host.names, cst.ImportStar) else host.names
    return editor.source(imported.alias) in map(editor.source, aliases)


def _take_out(editor: Editor, group: list[Import], homeless: Mapping[str, list[str]]) -> None:
    """Removes names from their statement, and gives new statements to those that need one."""
    statement = group[0].statement
    if not isinstance(statement, cst.ImportFrom) or isinstance(statement.names, cst.ImportStar):
        raise CannotFix
    leaving = {each.alias for each in group}
    kept = [alias for alias in statement.names if alias not in leaving]
    if not kept and statement.module and list(map(len, homeless.values())) == [len(group)]:
        # The whole statement is the edit, so that no other fix adds a name to it meanwhile.
        start, end = editor.file.extent(statement)
        first, last = editor.file.extent(statement.module)
        text = editor.file.text
        editor.replace_text(start, end, text[start:first] + next(iter(homeless)) + text[last:end])
        return
    lines = "\n".join(
        f"from {module} import {', '.join(sorted(members, key=isort_order))}"
        for module, members in sorted(homeless.items())
    )
    if kept:
        _keep_only(editor, list(statement.names), kept)
        if lines:
            editor.insert_after(_last_before(editor, group[0], min(homeless)), lines)
    elif lines:
        editor.replace(statement, editor.newline.join(editor.laid_out(lines, statement)).lstrip())
    else:
        editor.remove_statement(statement)


def _last_before(editor: Editor, imported: Import, module: str) -> cst.CSTNode:
    """The last of the `from` imports right below this one that sort before the module."""
    block, last = editor.names.block_of(imported), imported.statement
    lines: list[cst.CSTNode | None] = list(getattr(block, "body", ()))
    for line in lines[lines.index(editor.whole_line(last)) + 1 :]:
        statement = line.body[-1] if isinstance(line, cst.SimpleStatementLine) else None
        if not isinstance(statement, cst.ImportFrom):
            break
        if not "ray" <= source_module(statement) < module:
            break
        last = statement
    return last


def _keep_only(editor: Editor, aliases: list[cst.ImportAlias], kept: list[cst.ImportAlias]) -> None:
    start, end = editor.file.extent(aliases[0])[0], editor.file.extent(aliases[-1])[1]
    if len(editor.file.text[start:end].splitlines()) == 1:
        editor.replace_text(start, end, ", ".join(map(editor.source, kept)))
        return
    for alias in aliases:
        if alias not in kept:
            editor.remove_item(aliases, alias)
