"""Names an outside function or class at a place in a file, importing it if need be."""

from __future__ import annotations

import builtins
from collections.abc import Iterator
from itertools import takewhile

import libcst as cst

from raylint.analysis.lexical import Import
from raylint.fixing.editor import CannotFix, Editor, is_preamble
from raylint.knowledge.libraries import STANDARD_LIBRARY
from raylint.source.tree import dotted_name

_LOADED_WITH_PARENT = frozenset({"os.path"})


def name_for(editor: Editor, dotted: str, at: cst.CSTNode) -> str:
    """How to write `dotted` at a node: by the file's own imports, or else by a new one."""
    module, _, member = dotted.rpartition(".")
    visible = list(visible_imports(editor, at))
    for each in sorted(visible, key=lambda each: -len(each.meaning)):
        if dotted == each.meaning:
            return each.name
        if dotted.startswith(f"{each.meaning}.") and is_loaded(module, visible):
            return each.name + dotted[len(each.meaning) :]
    is_free = _is_free(editor, member)
    siblings = (each for each in visible if _source_module(each) == module)
    if (sibling := next(siblings, None)) is not None and is_free:
        _add_to(editor, sibling.statement, member)
        return member
    package = module.partition(".")[0]
    is_package_in_use = any(each.name == each.meaning == package for each in visible)
    prefers_module = is_package_in_use or (package in STANDARD_LIBRARY and module != "dataclasses")
    if (prefers_module or not is_free) and (is_package_in_use or _is_free(editor, package)):
        add_import(
            editor, f"import {package if module in _LOADED_WITH_PARENT else module}", module, at
        )
        return dotted
    name = member if is_free else editor.fresh_name(f"{module.rpartition('.')[2]}_{member}")
    alias = "" if is_free else f" as {name}"
    add_import(editor, f"from {module} import {member}{alias}", module, at)
    return name


def _is_free(editor: Editor, name: str) -> bool:
    """Whether a new import of this name would neither hide anything nor be hidden."""
    return name not in editor.names.variables and not hasattr(builtins, name)


def _source_module(each: Import) -> str | None:
    return each.loaded.rpartition(".")[0] if isinstance(each.statement, cst.ImportFrom) else None


def is_loaded(module: str, imports: list[Import]) -> bool:
    if module in _LOADED_WITH_PARENT:
        return True
    return any(f"{each.loaded}.".startswith(f"{module}.") for each in imports)


def visible_imports(editor: Editor, at: cst.CSTNode) -> Iterator[Import]:
    """The imports that have certainly run by the time that `at` does, and are not rebound."""
    names, file = editor.names, editor.file
    around, position = set(file.ancestors(at)), file.extent(at)[0]
    function = file.enclosing(at, cst.FunctionDef)
    for each in names.imports.values():
        line = file.parent(each.statement)
        block = line and file.parent(line)
        is_earlier = file.extent(each.statement)[0] < position
        has_run = block in around and (
            is_earlier or (block is file.module and function is not None)
        )
        if has_run and each.alias in names.bindings(each.name, at) and names.meaning(each.name, at):
            yield each


def _add_to(editor: Editor, statement: cst.Import | cst.ImportFrom, member: str) -> None:
    """Adds a name to a `from` import, where isort would put it."""
    if isinstance(statement.names, cst.ImportStar):
        raise CannotFix

    def order(name: str) -> tuple[bool, bool, str]:
        return not name.isupper(), not name[:1].isupper(), name.lower()

    aliases = statement.names
    later = next((a for a in aliases if order(dotted_name(a.name) or "") > order(member)), None)
    start, end = editor.file.extent(later or aliases[-1])
    indent = editor.file.text[editor.line_start(start) : start]
    is_one_a_line = not indent.strip() and isinstance(statement, cst.ImportFrom) and statement.lpar
    if later is not None:
        editor.replace_text(
            start, start, f"{member},{editor.newline}{indent}" if is_one_a_line else f"{member}, "
        )
    elif (
        is_one_a_line and editor.file.text[end : editor.line_end(end)].split("#")[0].strip() == ","
    ):
        offset = editor.line_end(end)
        editor.replace_text(offset, offset, f"{editor.newline}{indent}{member},")
    else:
        editor.replace_text(end, end, f", {member}")


def add_import(editor: Editor, statement: str, module: str, at: cst.CSTNode) -> None:
    """Beside the import that is most like it, so that it also runs after any set-up they need."""
    position = editor.file.extent(at)[0]
    earlier = [
        each
        for each in editor.names.imports.values()
        if editor.file.extent(each.statement)[0] < position
        and editor.file.parent(editor.file.parent(each.statement) or at)
        in set(editor.file.ancestors(at))
        and not each.loaded.startswith(("__future__", "."))
    ]
    is_standard = module.partition(".")[0] in STANDARD_LIBRARY
    is_from = statement.startswith("from")

    def likeness(each: Import) -> tuple[bool, bool, bool, bool]:
        package = each.loaded.partition(".")[0]
        return (
            package == module.partition(".")[0],
            (package in STANDARD_LIBRARY) == is_standard,
            isinstance(each.statement, cst.ImportFrom) == is_from,
            (_source_module(each) or each.loaded) <= module,
        )

    if not earlier:
        _add_first_import(editor, statement)
        return
    best = max(map(likeness, earlier))
    alike = [each for each in earlier if likeness(each) == best]
    _, same_section, same_form, sorts_before = best
    follows_in_section = sorts_before if same_form else is_from
    goes_after = follows_in_section if same_section else not is_standard
    gap = "" if same_section else "\n"
    if goes_after:
        editor.insert_after(alike[-1].statement, gap + statement)
    else:
        line = editor.whole_line(earlier[0].statement if not same_section else alike[0].statement)
        offset = editor.line_start(editor.file.extent(line)[0])
        lines = editor.laid_out(statement + gap, line)
        editor.replace_text(offset, offset, "".join(each + editor.newline for each in lines))


def _add_first_import(editor: Editor, statement: str) -> None:
    body = editor.file.module.body
    preamble = list(takewhile(is_preamble, body))
    if preamble:
        editor.insert_after(preamble[-1], f"\n{statement}")
    else:
        editor.insert_before(body[0], f"{statement}\n")
