"""Names an outside function or class at a place in a file, importing it if need be."""

from __future__ import annotations

import builtins
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

import libcst as cst

from raylint.analysis.syntax.lexical import Import
from raylint.analysis.syntax.scopes import SCOPES
from raylint.fixing.editor import Editor, is_preamble
from raylint.fixing.import_order import has_run, is_replaceable, needed_set_up, star_imports
from raylint.fixing.plan import CannotFix
from raylint.knowledge.libraries.python import STANDARD_LIBRARY
from raylint.source.tree import dotted_name

_LOADED_WITH_PARENT = frozenset({"os.path"})


def name_for(editor: Editor, dotted: str, at: cst.CSTNode) -> str:
    """How to write `dotted` at a node: by the file's own imports, or else by a new one."""
    module, _, member = dotted.rpartition(".")
    visible = list(visible_imports(editor, at))
    if (known := _name_among(visible, dotted)) is not None:
        return known
    is_free = _is_free(editor, member)
    siblings = (each for each in visible if _source_module(each) == module)
    if (sibling := next(siblings, None)) is not None and is_free:
        add_to(editor, sibling.statement, [member])
        return member
    package = module.partition(".")[0]
    is_package_in_use = any(each.name == each.meaning == package for each in visible)
    prefers_module = is_package_in_use or (package in STANDARD_LIBRARY and module != "dataclasses")
    if (prefers_module or not is_free) and (is_package_in_use or _is_free_for(editor, package)):
        add_import(
            editor, f"import {package if module in _LOADED_WITH_PARENT else module}", module, at
        )
        return dotted
    name = member if is_free else editor.fresh_name(f"{module.rpartition('.')[2]}_{member}")
    alias = "" if is_free else f" as {name}"
    add_import(editor, f"from {module} import {member}{alias}", module, at)
    return name


def names_for(editor: Editor, wanted: list[str], at: cst.CSTNode) -> dict[str, str]:
    """As `name_for`, for several members of one module. The new ones share an import."""
    visible = list(visible_imports(editor, at))
    new = {each: each.rpartition(".")[2] for each in wanted if not _name_among(visible, each)}
    if len(new) < 2:
        return {each: name_for(editor, each, at) for each in wanted}
    module, members = wanted[0].rpartition(".")[0], sorted(new.values(), key=isort_order)
    if not all(_is_free(editor, member) for member in members):
        raise CannotFix("a name that it must import is in use")
    if sibling := next((each for each in visible if _source_module(each) == module), None):
        add_to(editor, sibling.statement, members)
    else:
        add_import(editor, f"from {module} import {', '.join(members)}", module, at)
    return {each: new.get(each) or name_for(editor, each, at) for each in wanted}


def qualified_name_for(editor: Editor, dotted: str, at: cst.CSTNode) -> str:
    """As `name_for`, but a new import is of the module: `train.RunConfig` beside `tune`'s."""
    module, _, member = dotted.rpartition(".")
    package, _, last = module.rpartition(".")
    visible = list(visible_imports(editor, at))
    top = module.partition(".")[0]
    # `import ray.air` should not stay only to lend its `ray` to another library.
    apt = [e for e in visible if e.meaning == e.loaded or is_loaded(module, [e])]
    if (known := _name_among(apt, dotted)) is not None:
        return known
    has_top = any(each.name == each.meaning == top for each in visible)
    is_spelled_out = has_top and (dotted_name(at) or "").startswith(f"{top}.")
    if _is_free(editor, last) and not is_spelled_out:
        sibling = next((each for each in visible if _source_module(each) == package), None)
        if sibling is not None:
            add_to(editor, sibling.statement, [last])
        else:
            add_import(editor, f"from {package} import {last}", package, at)
        return f"{last}.{member}"
    if not has_top and not _is_free_for(editor, top):
        raise CannotFix(f"`{top}` means something else in this file")
    add_import(editor, f"import {module}", module, at)
    return dotted


def _name_among(imports: list[Import], dotted: str) -> str | None:
    module = dotted.rpartition(".")[0]
    for each in sorted(imports, key=lambda each: -len(each.meaning)):
        if dotted == each.meaning:
            return each.name
        if dotted.startswith(f"{each.meaning}.") and is_loaded(module, imports):
            return each.name + dotted[len(each.meaning) :]
    return None


def _is_free(editor: Editor, name: str) -> bool:
    """Whether a new import of this name would neither hide anything nor be hidden."""
    is_taken = name in editor.names.variables or hasattr(builtins, name)
    return not is_taken and not star_imports(editor.names)


def _is_free_for(editor: Editor, package: str) -> bool:
    """Whether the package's name means nothing else anywhere in the file."""
    names = editor.names
    scopes = (editor.file.module, *(node for node in editor.file.nodes if type(node) in SCOPES))
    bindings = (
        each for scope in scopes for each in names.names_in(scope).bindings.get(package, ())
    )
    return all(
        each in names.imports and names.imports[each].meaning == package for each in bindings
    )


def _source_module(each: Import) -> str | None:
    return each.loaded.rpartition(".")[0] if isinstance(each.statement, cst.ImportFrom) else None


def is_loaded(module: str, imports: list[Import]) -> bool:
    if module in _LOADED_WITH_PARENT:
        return True
    return any(f"{each.loaded}.".startswith(f"{module}.") for each in imports)


def visible_imports(editor: Editor, at: cst.CSTNode) -> Iterator[Import]:
    """The imports that have certainly run by the time that `at` does, and are not rebound."""
    names = editor.names
    for each in names.imports.values():
        is_bound = each.alias in names.bindings(each.name, at) and names.meaning(each.name, at)
        if is_bound and has_run(names, each, at) and not is_replaceable(names, each):
            yield each


def isort_order(name: str) -> tuple[bool, bool, str]:
    member = name.partition(" ")[0]
    return not member.isupper(), not member[:1].isupper(), member.lower()


def add_to(editor: Editor, statement: cst.Import | cst.ImportFrom, members: list[str]) -> None:
    """Adds names to a `from` import, where isort would put them.

    Each edit rewrites a neighbour, so that it cannot be made together with that one's removal.
    """
    if not isinstance(statement, cst.ImportFrom) or isinstance(statement.names, cst.ImportStar):
        raise CannotFix
    aliases, text = statement.names, editor.file.text
    before: dict[cst.ImportAlias | None, list[str]] = defaultdict(list)
    for member in sorted(members, key=isort_order):
        later = (a for a in aliases if isort_order(editor.source(a)) > isort_order(member))
        before[next(later, None)].append(member)
    for alias in aliases:
        leading, trailing = before[alias], before[None] if alias is aliases[-1] else []
        start, end = editor.file.extent(alias)
        indent = text[editor.line_start(start) : start]
        is_one_a_line = statement.lpar is not None and not indent.strip()
        separator = f",{editor.newline}{indent}" if is_one_a_line else ", "
        content = separator.join([*leading, text[start:end]])
        tail = text[end : editor.line_end(end)]
        if trailing and is_one_a_line and tail.split("#")[0].strip() == ",":
            content += tail + "".join(f"{editor.newline}{indent}{each}," for each in trailing)
            end += len(tail)
        else:
            content = ", ".join([content, *trailing])
        if leading or trailing:
            editor.replace_text(start, end, content)


def add_import(editor: Editor, statement: str, module: str, at: cst.CSTNode) -> None:
    """Beside the import that is most like it, so that it also runs after any set-up they need."""
    names, extent = editor.names, editor.file.extent
    set_up = needed_set_up(names, module)
    earlier = [
        each
        for each in names.imports.values()
        if extent(each.statement) < extent(at) and has_run(names, each, at)
        if not each.loaded.startswith(("__future__", "."))
        if not set_up or extent(each.statement) > extent(set_up[-1])
        if not _would_hide(editor, statement, each)
    ]
    is_standard = module.partition(".")[0] in STANDARD_LIBRARY
    is_from = statement.startswith("from")

    def likeness(each: Import) -> tuple[bool, bool, bool, bool]:
        package = each.loaded.partition(".")[0]
        return (
            package == module.partition(".")[0],
            (package in STANDARD_LIBRARY) == is_standard,
            isinstance(each.statement, cst.ImportFrom) == is_from,
            (_source_module(each) or ("" if is_from else each.loaded)) <= module,
        )

    if not earlier and set_up:
        _add_below(editor, statement, set_up[-1], at)
        return
    if not earlier:
        _add_first_import(editor, statement, at)
        return
    best = max(map(likeness, earlier))
    alike = [each for each in earlier if likeness(each) == best]
    _, same_section, same_form, sorts_before = best
    # A cell's first line often has a magic or a title above it, and says what the cell is for.
    opens_a_cell = editor.file.span(earlier[0].statement).cell is not None
    follows_in_section = sorts_before if same_form else is_from
    goes_after = follows_in_section if same_section else not is_standard or opens_a_cell
    gap = "" if same_section else "\n"
    if goes_after:
        editor.insert_after(alike[-1].statement, gap + statement)
    else:
        line = editor.whole_line(earlier[0].statement if not same_section else alike[0].statement)
        offset = editor.line_start(editor.file.extent(line)[0])
        lines = editor.laid_out(statement + gap, line)
        editor.replace_text(offset, offset, "".join(each + editor.newline for each in lines))


def _would_hide(editor: Editor, statement: str, neighbour: Import) -> bool:
    """In a function, `import a.b` makes `a` local, and unbound for the code above it."""
    scope = next(editor.names.scopes_around(neighbour.statement))
    package = statement.removeprefix("import ").partition(".")[0]
    if scope is editor.file.module or not statement.startswith("import "):
        return False
    start = editor.file.extent(neighbour.statement)
    is_local = package in editor.names.names_in(scope).bindings
    is_used = any(editor.names.uses(package, scope))
    above = (editor.file.extent(use) < start for use in editor.names.uses(package, scope))
    return (
        is_used
        and not is_local
        and (any(above) or editor.names.block_of(neighbour) is not getattr(scope, "body", None))
    )


def _add_below(editor: Editor, statement: str, set_up: cst.CSTNode, at: cst.CSTNode) -> None:
    """In the block that holds both the set-up and the use."""
    file = editor.file
    around = set(file.ancestors(at))
    line = next(each for each in (set_up, *file.ancestors(set_up)) if file.parent(each) in around)
    is_in_block = isinstance(file.parent(line), cst.Module | cst.IndentedBlock)
    if not is_in_block or file.extent(line) > file.extent(at) or isinstance(line, cst.FunctionDef):
        raise CannotFix("its import would run before the environment is set up")
    editor.insert_after(line, statement)


def _add_first_import(editor: Editor, statement: str, at: cst.CSTNode) -> None:
    file = editor.file
    # A notebook's other cells may be run later, or forget their names.
    cell = file.document.cell_at(file.extent(at)[0])
    body = [each for each in file.module.body if file.extent(each)[0] >= cell.start]
    if not body or file.extent(body[0]) > file.extent(at):
        body = list(file.module.body)
    preamble = list(takewhile(is_preamble, body))
    if preamble:
        editor.insert_after(preamble[-1], f"\n{statement}")
    else:
        editor.insert_before(body[0], f"{statement}\n")


def import_submodule(editor: Editor, module: str, use: cst.Name) -> None:
    """Loads a submodule wherever the name through which it is used is bound."""
    names, top = editor.names, module.partition(".")[0]
    binding = names.imports[names.bindings(use.value, use)[0]]
    if names.meaning(top, binding.statement) != top and not _is_free_for(editor, top):
        raise CannotFix(f"`{top}` means something else in this file")
    set_up = needed_set_up(names, module)
    if set_up and editor.file.extent(set_up[-1]) > editor.file.extent(binding.statement):
        add_import(editor, f"import {module}", module, use)
        return
    block = names.block_of(binding)
    # In a function, the import would make the name local, and hide a global one before it.
    if block is not editor.file.module and binding.name != top and not _is_free(editor, top):
        raise CannotFix
    position = editor.file.extent(use)[0]
    sorted_before = [
        each
        for each in names.imports.values()
        if isinstance(each.statement, cst.Import) and names.block_of(each) is block
        if each.name == top and each.loaded <= module
        if editor.file.extent(each.statement)[0] < position
    ]
    if sorted_before:
        editor.insert_after(sorted_before[-1].statement, f"import {module}")
    else:
        editor.insert_before(binding.statement, f"import {module}")
