"""Takes imported names from another module, where a person would."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping

import libcst as cst

from raylint.analysis.syntax.lexical import Import, source_module
from raylint.fixing.editor import Editor, is_preamble
from raylint.fixing.imports import add_to, isort_order
from raylint.fixing.plan import CannotFix

_PRAGMA = re.compile(
    r"#\s*(?:(?:type|pyright):\s*ignore(?:\[[^\]]*\])?|noqa(?::\s*\w+(?:,\s*\w+)*)?"
    r"|pylint:\s*disable=[\w-]+(?:,\s*[\w-]+)*|isort:\s*skip\b)"
)


def move_imports(editor: Editor, moves: Mapping[Import, str]) -> None:
    """Takes each name of a `from` import from another module, merging it into an import of that."""
    by_statement: dict[cst.CSTNode, list[Import]] = defaultdict(list)
    for imported in moves:
        by_statement[imported.statement].append(imported)
    additions: dict[cst.Import | cst.ImportFrom, list[str]] = defaultdict(list)
    for group in by_statement.values():
        homeless: dict[str, list[Import]] = defaultdict(list)
        for imported in group:
            host = import_to_join(editor, imported, moves[imported], avoided=set(by_statement))
            if host is None:
                homeless[moves[imported]].append(imported)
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


def _take_out(editor: Editor, group: list[Import], homeless: Mapping[str, list[Import]]) -> None:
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
    lines = "\n".join(_new_import(editor, *each) for each in sorted(homeless.items()))
    if kept:
        _keep_only(editor, list(statement.names), kept)
        if lines:
            editor.insert_after(_last_before(editor, group[0], min(homeless)), lines)
    elif lines:
        start, end = editor.file.extent(statement)
        rest = editor.file.text[end : editor.line_end(end)]
        if rest.strip() and not _PRAGMA.sub("", rest).strip():
            end += len(rest)  # The new lines have these comments.
        elif rest.strip() and not rest.lstrip().startswith("#"):
            raise CannotFix("the statement shares its line with another")
        laid_out = editor.newline.join(editor.laid_out(lines, statement))
        inner = editor.comments_inside(statement)
        notes = inner if _PRAGMA.sub("", inner).strip() else ""
        editor.replace_text(start, end, notes + laid_out.lstrip())
    else:
        editor.remove_statement(statement)


def _new_import(editor: Editor, module: str, members: list[Import]) -> str:
    """With the comments for other tools that stood on the names' lines, or on the first."""
    names = sorted((editor.source(each.alias) for each in members), key=isort_order)
    nodes = (node for each in members for node in (each.alias, each.statement))
    starts = (editor.file.extent(node)[0] for node in nodes)
    lines = (editor.file.text[start : editor.line_end(start)] for start in starts)
    pragmas = dict.fromkeys(each for line in lines for each in _PRAGMA.findall(line))
    # A type checker reads only the first comment of a line.
    ordered = sorted(pragmas, key=lambda each: "type:" not in each)
    return "  ".join([f"from {module} import {', '.join(names)}", *ordered])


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
