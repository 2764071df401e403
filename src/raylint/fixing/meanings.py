"""Sees that the names in a fix's text mean what it thinks, where and when they run.

It reads the fixed file, so it holds for every fix, however its text was put together.
"""

from __future__ import annotations

import builtins
from collections.abc import Iterator, Sequence

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames
from raylint.fixing.import_order import has_run, is_replaceable, needed_set_up
from raylint.fixing.plan import CannotFix


def require_sound_names(old: FileNames, new: FileNames, written: Sequence[tuple[int, int]]) -> None:
    """`written` holds the offsets, in the new text, of all that the fixes wrote."""

    def is_written(node: cst.CSTNode) -> bool:
        start, end = new.file.extent(node)
        return any(first <= start and end <= last for first, last in written)

    if lost := _unbound(new) - _unbound(old):
        raise CannotFix(f"`{min(lost)}` would not be defined")
    for use in filter(is_written, _uses(new)):
        _require_meaning(old, new, use)
    known = {(each.name, each.loaded) for each in old.imports.values()}
    for each in new.imports.values():
        if (each.name, each.loaded) in known:
            continue
        scope = next(new.scopes_around(each.statement))
        is_new_statement = is_written(each.statement) and not _was_imported(old, each.name)
        if is_new_statement and needed_set_up(new, each.loaded, after=each.statement):
            raise CannotFix("its import would run before the environment is set up")
        if scope is not new.file.module and any(
            new.file.extent(use) < new.file.extent(each.statement)
            for use in new.names_in(scope).uses
            if use.value == each.name and new.bindings(each.name, use)[0] is each.alias
        ):
            raise CannotFix(f"its import would hide the `{each.name}` that the function uses")


def _was_imported(names: FileNames, name: str) -> bool:
    """If so, the import has only been pointed at another module, and runs where it did."""
    return any(e.name == name and "." in e.meaning for e in names.imports.values())


def _require_meaning(old: FileNames, new: FileNames, use: cst.Name) -> None:
    name, bindings = use.value, new.bindings(use.value, use)
    if hasattr(builtins, name) and bindings and new.call_of(use) is not None:
        raise CannotFix(f"it needs Python's own `{name}`, which is hidden here")
    imports = [new.imports[each] for each in bindings if each in new.imports]
    if not imports or len(imports) < len(bindings):
        return
    is_alternative = len(imports) > 1 and name in old.variables
    if not is_alternative and not any(
        has_run(new, each, use, may_be_guarded=True) for each in imports
    ):
        raise CannotFix(f"`{name}` may not have been imported yet when this runs")
    if name not in old.variables and all(is_replaceable(new, each) for each in imports):
        raise CannotFix(f"a later `import *` may replace `{name}`")


def _uses(names: FileNames) -> Iterator[cst.Name]:
    pending: list[cst.CSTNode] = [names.file.module]
    while pending:
        scope = names.names_in(pending.pop())
        yield from scope.uses
        pending += scope.nested


def _unbound(names: FileNames) -> set[str]:
    """The names that nothing in the file binds."""
    uses = (use for use in _uses(names) if not hasattr(builtins, use.value))
    return {use.value for use in uses if not names.bindings(use.value, use)}
