"""When an import runs: before a use of its name, and after the environment is set up."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames, Import, source_module
from raylint.knowledge.libraries.python import STANDARD_LIBRARY
from raylint.source.tree import dotted_name, walk

_SETS_UP = re.compile(
    r"\benviron\s*(?:\[[^\]]*\]\s*=(?!=)|\|=|\.\s*(?:update|setdefault|pop)\b)|\bdel\s+[\w.]*environ\b"
    r"|\b(?:putenv|unsetenv|load_dotenv|addsitedir)\s*\(|\bsys\.path\s*(?:\.(?:insert|append|extend)|\+?=)"
)
_SETS_UP_BY_MAGIC = re.compile(r"^[ \t]*[%!](?:env|set_env|dotenv|pip|conda)\b", re.MULTILINE)
_FORGETFUL_CELL = re.compile(r"\s*(?:#.*\s*)*%%(?:timeit|python|memit)")
_LOADED_BY = {
    "ray.util": ("ray.",),
    "ray.cloudpickle": ("ray.",),
    "ray.train": ("ray.air.session.",),
    "torch": ("ray.train.torch.",),
    "pandas": ("ray.train.", "ray.tune.", "ray.air."),
}
_DEFINITIONS = (cst.FunctionDef, cst.Lambda)


def has_run(
    names: FileNames, imported: Import, at: cst.CSTNode, *, may_be_guarded: bool = False
) -> bool:
    """Whether the import has certainly run, and its name can be seen, by the time `at` runs.

    With `may_be_guarded`, one under an `if` or `try` counts, as the user's own code relies on it.
    """
    file, block = names.file, names.block_of(imported)
    start, position = file.extent(imported.statement)[0], file.extent(at)[0]
    if next(names.scopes_around(imported.statement)) not in names.scopes_around(at):
        return False
    cell = file.document.cell_at(start)
    if _FORGETFUL_CELL.match(cell.source) and cell is not file.document.cell_at(position):
        return False
    if not may_be_guarded and block not in set(file.ancestors(at)):
        return False
    if start < position:
        return True
    # A function sees an import further down, if nothing in between can call it.
    if block is not file.module or not any(isinstance(a, _DEFINITIONS) for a in file.ancestors(at)):
        return False
    between = (s for s in file.module.body if position < file.extent(s)[1] <= start)
    return not any(map(_may_call, between))


def _may_call(statement: cst.CSTNode) -> bool:
    if isinstance(statement, cst.FunctionDef):
        return bool(statement.decorators)
    return any(type(each) is cst.Call for each in walk(statement, stop_at=_DEFINITIONS))


def star_imports(names: FileNames) -> list[cst.ImportFrom]:
    """Those that may bind any name. Ray's own and the standard library's are no rivals."""
    return [
        node
        for node in (names.file.nodes if "*" in names.file.text else ())
        if type(node) is cst.ImportFrom and isinstance(node.names, cst.ImportStar)
        if source_module(node).partition(".")[0] not in ("ray", *STANDARD_LIBRARY)
    ]


def is_replaceable(names: FileNames, imported: Import) -> bool:
    """Whether a later `import *` may give the name another meaning."""
    is_package = imported.name == imported.meaning
    if is_package or next(names.scopes_around(imported.statement)) is not names.file.module:
        return False
    start = names.file.extent(imported.statement)
    return any(names.file.extent(star) > start for star in star_imports(names))


def needed_set_up(
    names: FileNames, module: str, after: cst.CSTNode | None = None
) -> list[cst.CSTNode]:
    """The statements that prepare the environment before anything has loaded the module.

    A library reads its variables as it is first imported, as Ray does `RAY_TRAIN_V2_ENABLED`.
    With `after`, only those below that import, which does not count as loading the module.
    """
    if module.partition(".")[0] in STANDARD_LIBRARY:
        return []
    file, library = names.file, ".".join(module.split(".")[:2])
    loading = (f"{library}.", *_LOADED_BY.get(library, ()))
    loaders = (
        file.extent(each.statement)[0]
        for each in names.imports.values()
        if f"{each.loaded}.".startswith(loading) and each.statement is not after
        if next(names.scopes_around(each.statement)) is file.module
    )
    first, last = file.extent(after)[1] if after else 0, min(loaders, default=len(file.text))
    if after is not None and next(names.scopes_around(after)) is not file.module:
        scope = next(names.scopes_around(after))
        last = min(last, file.extent(scope)[1])
    return [each for each in _set_up(names) if first <= file.extent(each)[0] < last]


def _set_up(names: FileNames) -> Iterator[cst.CSTNode]:
    """In the order of the file. Inside a function only Ray's own variables count."""
    file = names.file
    written = (cell.source for cell in file.document.cells)
    if not _SETS_UP.search(file.text) and not any(map(_SETS_UP_BY_MAGIC.search, written)):
        return
    functions = (each for each in file.module.body if isinstance(each, cst.FunctionDef))
    helpers = {f.name.value for f in functions if _SETS_UP.search(file.source_of(f))}
    for node in file.nodes:
        if not isinstance(node, cst.Expr | cst.Assign | cst.AugAssign | cst.Del):
            continue
        source = file.document.source_at(file.span(node))
        called = dotted_name(getattr(getattr(node, "value", None), "func", None))
        if file.enclosing(node, cst.FunctionDef) is not None:
            if _SETS_UP.search(source) and "RAY_" in source:
                yield node
        elif (
            _SETS_UP.search(source)
            or (called in helpers and _only_sets_up(names, called))
            or (source[:1] in "%!" and _SETS_UP_BY_MAGIC.match(_line_at(names, node)))
        ):
            yield node


def _only_sets_up(names: FileNames, function: str) -> bool:
    """A function that uses Ray itself cannot run before Ray is imported."""
    definitions = set(names.bindings(function, names.file.module))
    return all(definitions.isdisjoint(names.file.ancestors(use.name)) for use in names.ray_uses)


def _line_at(names: FileNames, node: cst.CSTNode) -> str:
    span = names.file.span(node)
    return names.file.document.cell(span.cell).lines[span.start.row - 1]
