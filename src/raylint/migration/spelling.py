"""Chooses how a migrated file writes each new name, and gives it the imports for that."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames, Import
from raylint.findings import Edit
from raylint.fixing.editor import Editor
from raylint.fixing.import_order import star_imports
from raylint.fixing.imports import add_import, add_to, is_loaded, visible_imports
from raylint.fixing.moved_imports import move_imports
from raylint.fixing.plan import CannotFix
from raylint.source.tree import dotted_name

_MARK = re.compile("\0(\\d+)\0")
_USED_AS_MODULES = ("ray.train", "ray.tune")
_PLAIN_IMPORTS = ("os", "shutil", "tempfile", "time", "weakref", "dataclasses", "torch", "ray")


class _Wanted(NamedTuple):
    dotted: str
    at: cst.CSTNode
    instead_of: cst.Name | None


class NewImport(NamedTuple):
    written: str
    """What the uses that need it begin with."""
    loaded: str

    @property
    def name(self) -> str:
        return self.written.partition(".")[0]

    @property
    def statement(self) -> str:
        module, _, member = self.loaded.rpartition(".")
        if self.written == self.loaded:
            return f"import {self.loaded}"
        is_aliased = member != self.name
        return (
            f"import {self.loaded} as {self.name}"
            if is_aliased
            else f"from {module} import {member}"
        )


class Spelling:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._names = editor, editor.names
        self._wanted: list[_Wanted] = []
        self._retired: set[cst.Name] = set()
        self._moved: dict[Import, str] = {}
        self.new_imports: dict[NewImport, None] = {}

    def mark(self, dotted: str, at: cst.CSTNode, instead_of: cst.Name | None = None) -> str:
        """Stands for the name until all that the file needs is known."""
        self._wanted.append(_Wanted(dotted, at, instead_of))
        if instead_of is not None:
            self.retire(instead_of)
        return f"\0{len(self._wanted) - 1}\0"

    def retire(self, use: cst.Name) -> None:
        self._retired.add(use)

    def settle_imports(self) -> None:
        """A name stays as it is written if its import can be pointed at the new class."""
        for imported in self._names.imports.values():
            uses, member = self._names.uses_of(imported), dotted_name(imported.alias.name)
            if not isinstance(imported.statement, cst.ImportFrom) or not uses:
                continue
            if not self._retired.issuperset(uses):
                continue
            own = {each.dotted for each in self._wanted if each.instead_of in uses}
            wanted = own or {e.dotted for e in self._wanted if e.dotted.endswith(f".{member}")}
            if len(wanted) == 1 and (new := wanted.pop()).endswith(f".{member}"):
                self._moved[imported] = new
        moves = {e: new.rpartition(".")[0] for e, new in self._moved.items() if new != e.loaded}
        move_imports(self._editor, moves)

    def left_over(self) -> Iterator[Import]:
        """AIR's imports whose every use has been rewritten."""
        for each in self._names.imports.values():
            uses = self._names.uses_of(each)
            is_airs = each.meaning.startswith("ray.air.") and each not in self._moved
            if is_airs and uses and self._retired.issuperset(uses):
                yield each

    def resolved(self, text: str) -> str:
        return _MARK.sub(lambda mark: self._written(self._wanted[int(mark[1])]), text)

    def _written(self, wanted: _Wanted) -> str:
        dotted, at, replaced = wanted
        for imported, new in self._moved.items():
            if new == dotted and replaced in self._names.uses_of(imported):
                return imported.name
        visible = list(visible_imports(self._editor, at))
        meanings = {each: self._moved.get(each, each.meaning) for each in visible}
        staying = [each for each in visible if each not in self._moved]
        module = dotted.rpartition(".")[0]
        for each in sorted(visible, key=lambda each: -len(meanings[each])):
            if dotted == meanings[each]:
                return each.name
            is_there = is_loaded(module, staying) or dotted.count(".") == 1
            if dotted.startswith(f"{meanings[each]}.") and is_there:
                return each.name + dotted[len(meanings[each]) :]
        spells_ray_out = any(each.name == "ray" != each.loaded for each in staying)
        new_import = self._import_for(dotted, at, spells_ray_out)
        self.new_imports[new_import] = None
        return new_import.written + dotted[len(new_import.loaded) :]

    def _import_for(self, dotted: str, at: cst.CSTNode, spells_ray_out: bool) -> NewImport:
        module, _, member = dotted.rpartition(".")
        top = dotted.partition(".")[0]
        choices = [NewImport(member, dotted)]
        if module in _USED_AS_MODULES:
            choices = [] if spells_ray_out else [NewImport(module.rpartition(".")[2], module)]
        elif module == "pandas":
            choices = [NewImport("pd", module)]
        elif module.removesuffix(".path") in _PLAIN_IMPORTS and member != "cloudpickle":
            choices, module = [], top
        for choice in choices:
            if self._may_mean(choice.name, choice.loaded, at) and not star_imports(self._names):
                return choice
        if self._may_mean(top, top, at):
            return NewImport(module, module)
        if not self._may_mean(alias := f"{module.replace('.', '_')}_module", module, at):
            raise CannotFix(f"`{top}` means something else in this file")
        return NewImport(alias, module)

    def _may_mean(self, name: str, meaning: str, at: cst.CSTNode) -> bool:
        names = self._names
        scopes = names.scopes_around(at)
        bindings = [e for scope in scopes for e in names.names_in(scope).bindings.get(name, ())]
        imports = (names.imports.get(each) for each in bindings)
        rivals = (e for e in self.new_imports if e.name == name and e.written != e.loaded)
        return (
            not hasattr(builtins, name)
            and all(each and self._moved.get(each, each.meaning) == meaning for each in imports)
            and all(each.loaded == meaning for each in rivals)
        )


def import_edits(names: FileNames, needed: NewImport) -> tuple[Edit, ...]:
    """Those that give the import to the first use that lacks it; none if no use does."""
    editor = Editor(names)
    for use in _uses(names, needed):
        visible = list(visible_imports(editor, use))
        if is_loaded(needed.loaded, [each for each in visible if each.name == needed.name]):
            continue
        module = needed.loaded.rpartition(".")[0]
        siblings = (
            each.statement
            for each in visible
            if isinstance(each.statement, cst.ImportFrom) and needed.statement.startswith("from")
            if each.loaded.rpartition(".")[0] == module
        )
        if (sibling := next(siblings, None)) is not None:
            add_to(editor, sibling, [needed.name])
        else:
            is_from = needed.statement.startswith("from")
            add_import(
                editor,
                needed.statement,
                module if is_from and module != "ray" else needed.loaded,
                use,
            )
        return editor.safe("").edits
    return ()


def _uses(names: FileNames, needed: NewImport) -> Iterator[cst.Name]:
    pending: list[cst.CSTNode] = [names.file.module]
    found = []
    while pending:
        scope = names.names_in(pending.pop())
        found += [use for use in scope.uses if use.value == needed.name]
        pending += scope.nested
    for use in sorted(found, key=names.file.extent):
        imports = (names.imports.get(each) for each in names.bindings(use.value, use))
        is_anothers = not all(e and e.meaning in (needed.loaded, needed.name) for e in imports)
        chain = f"{dotted_name(names.chain_from(use))}."
        if chain.startswith(f"{needed.written}.") and not is_anothers:
            yield use
