"""What a name means at a place in a file, by its imports alone, whether or not that code runs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from raylint.analysis.syntax.scopes import SCOPES, ScopeNames, bound_name, names_in
from raylint.source.parsing import ParsedFile
from raylint.source.tree import dotted_name


def source_module(statement: cst.ImportFrom) -> str:
    return "." * len(statement.relative) + (dotted_name(statement.module) or "")


class Import(NamedTuple):
    """One name of an import statement."""

    statement: cst.Import | cst.ImportFrom
    alias: cst.ImportAlias

    @property
    def loaded(self) -> str:
        """The dotted name that is written: `a.b` for both `import a.b` and `from a import b`."""
        name = dotted_name(self.alias.name) or ""
        if isinstance(self.statement, cst.Import):
            return name
        return f"{source_module(self.statement)}.{name}"

    @property
    def name(self) -> str:
        return bound_name(self.alias)

    @property
    def meaning(self) -> str:
        """What `name` stands for: `a` after `import a.b`."""
        is_plain = isinstance(self.statement, cst.Import) and self.alias.asname is None
        return self.name if is_plain else self.loaded


class Use(NamedTuple):
    """An imported name, with the attributes that follow it."""

    name: cst.Name
    chain: cst.BaseExpression
    imported: str
    """What `name` stands for."""
    dotted: str
    """What the whole chain stands for."""

    def part(self, dotted: str) -> cst.BaseExpression:
        """The node for a leading part of the chain's dotted name."""
        node = self.chain
        for _ in range(self.dotted.count(".") - dotted.count(".")):
            node = node.value if isinstance(node, cst.Attribute) else node
        return node


class FileNames:
    def __init__(self, file: ParsedFile) -> None:
        self.file = file
        self._scopes: dict[cst.CSTNode, ScopeNames] = {}

    @cached_property
    def _import_statements(self) -> list[cst.Import | cst.ImportFrom]:
        nodes = self.file.nodes
        return [node for node in nodes if type(node) is cst.Import or type(node) is cst.ImportFrom]

    @cached_property
    def imports(self) -> dict[cst.CSTNode, Import]:
        """By their alias nodes, in the order of the file."""
        return {
            alias: Import(node, alias)
            for node in self._import_statements
            for alias in (() if isinstance(node.names, cst.ImportStar) else node.names)
        }

    @cached_property
    def loaded_names(self) -> list[str]:
        """The dotted name of all that is imported, with the module of each `import *`."""
        starred = (
            source_module(each)
            for each in self._import_statements
            if isinstance(each, cst.ImportFrom) and isinstance(each.names, cst.ImportStar)
        )
        return [*(each.loaded for each in self.imports.values()), *starred]

    @cached_property
    def ray_uses(self) -> list[Use]:
        """Each use of a name that is imported from Ray, in the order of the file."""
        found, reads = [], self._reads_of_ray_names
        for node in self.file.nodes if reads else ():
            if type(node) is cst.Name and node in reads:
                meaning = self.meaning(node.value, node)
                if meaning is not None and meaning.partition(".")[0] == "ray":
                    chain = self.chain_from(node)
                    rest = (dotted_name(chain) or "")[len(node.value) :]
                    found.append(Use(node, chain, meaning, meaning + rest))
        return found

    @cached_property
    def _reads_of_ray_names(self) -> set[cst.Name]:
        bound: dict[cst.CSTNode, set[str]] = {}
        for each in self.imports.values():
            if each.loaded.partition(".")[0] == "ray":
                bound.setdefault(next(self.scopes_around(each.statement)), set()).add(each.name)
        return {use for scope, names in bound.items() for use in self._uses_of_any(names, scope)}

    def chain_from(self, name: cst.Name) -> cst.BaseExpression:
        """The whole of `a.b.c`, given its `a`."""
        chain: cst.BaseExpression = name
        while isinstance(parent := self.file.parent(chain), cst.Attribute):
            chain = parent
        return chain

    def call_of(self, callee: cst.CSTNode) -> cst.Call | None:
        parent = self.file.parent(callee)
        return parent if isinstance(parent, cst.Call) and parent.func is callee else None

    def block_of(self, imported: Import) -> cst.CSTNode | None:
        line = self.file.parent(imported.statement)
        return line and self.file.parent(line)

    def uses_of(self, imported: Import) -> list[cst.Name]:
        return list(self.uses(imported.name, next(self.scopes_around(imported.statement))))

    def names_in(self, scope: cst.CSTNode) -> ScopeNames:
        if scope not in self._scopes:
            self._scopes[scope] = names_in(scope)
        return self._scopes[scope]

    def scopes_around(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """The scopes whose names the node can see, innermost first, ending with the module."""
        child, is_innermost = node, True
        for ancestor in self.file.ancestors(node):
            is_definition = isinstance(ancestor, cst.FunctionDef | cst.Lambda | cst.ClassDef)
            is_inside = child is ancestor.body if is_definition else type(ancestor) in SCOPES  # type: ignore[attr-defined]
            if is_inside:
                if is_innermost or not isinstance(ancestor, cst.ClassDef):
                    yield ancestor
                is_innermost = False
            child = ancestor
        yield self.file.module

    def bindings(self, name: str, at: cst.CSTNode) -> list[cst.CSTNode]:
        """All that binds the name in the scope in which it is looked up from `at`."""
        for scope in self.scopes_around(at):
            if found := self.names_in(scope).bindings.get(name):
                return found
        return []

    def meaning(self, name: str, at: cst.CSTNode) -> str | None:
        """The dotted name that a name stands for, if imports of one thing are all that bind it."""
        imports = (self.imports.get(binding) for binding in self.bindings(name, at))
        meanings = {each and each.meaning for each in imports}
        return meanings.pop() if len(meanings) == 1 else None

    def written_name(self, node: cst.CSTNode) -> str | None:
        """`ray.train.report` for `rt.report` after `import ray.train as rt`."""
        first, dot, rest = (dotted_name(node) or "").partition(".")
        meaning = self.meaning(first, node) if first else None
        return meaning and meaning + dot + rest

    def uses(self, name: str, scope: cst.CSTNode) -> Iterator[cst.Name]:
        """The reads of the variable that `scope` binds, in it and in the scopes inside it."""
        return self._uses_of_any({name}, scope)

    def _uses_of_any(self, variables: set[str], scope: cst.CSTNode) -> Iterator[cst.Name]:
        names = self.names_in(scope)
        yield from (use for use in names.uses if use.value in variables)
        for nested in names.nested:
            shadowing = () if type(nested) is cst.ClassDef else self.names_in(nested).bindings
            if visible := variables.difference(shadowing):
                yield from self._uses_of_any(visible, nested)

    @cached_property
    def words(self) -> frozenset[str]:
        """Every identifier in the file."""
        return frozenset(node.value for node in self.file.nodes if type(node) is cst.Name)

    @cached_property
    def variables(self) -> frozenset[str]:
        """Every name that any scope of the file binds or reads."""
        found: set[str] = set()
        pending: list[cst.CSTNode] = [self.file.module]
        while pending:
            names = self.names_in(pending.pop())
            found.update(names.bindings, (use.value for use in names.uses))
            pending += names.nested
        return frozenset(found)
