"""Python's scoping rules, read off the text: which names a scope binds, and which it only uses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.source.tree import children, dotted_name, walk

COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
SCOPES = (cst.FunctionDef, cst.Lambda, cst.ClassDef, *COMPREHENSIONS)


class ScopeNames(NamedTuple):
    bindings: dict[str, list[cst.CSTNode]]
    """Each local name, with the targets, parameters, imports and definitions that bind it."""
    uses: list[cst.Name]
    """The names that it reads itself, nested scopes apart."""
    nested: list[cst.CSTNode]
    outer: set[str]
    """The names that it declares `global` or `nonlocal`."""


def parameters_of(node: cst.FunctionDef | cst.Lambda) -> list[cst.Param]:
    params = node.params
    stars = [each for each in (params.star_arg, params.star_kwarg) if type(each) is cst.Param]
    return [*params.posonly_params, *params.params, *params.kwonly_params, *stars]


def bound_name(alias: cst.ImportAlias) -> str:
    written = dotted_name(alias.asname.name if alias.asname else alias.name) or ""
    return written.partition(".")[0]


def target_names(target: cst.CSTNode) -> Iterator[cst.Name]:
    if isinstance(target, cst.Name):
        yield target
    elif isinstance(target, cst.Tuple | cst.List):
        for element in target.elements:
            yield from target_names(element.value)


def names_in(scope: cst.CSTNode) -> ScopeNames:
    found = ScopeNames({}, [], [], set())
    pending: list[cst.CSTNode]
    if isinstance(scope, cst.FunctionDef | cst.Lambda):
        for parameter in parameters_of(scope):
            found.bindings[parameter.name.value] = [parameter]
    if isinstance(scope, cst.FunctionDef | cst.Lambda | cst.ClassDef):
        pending = [scope.body]
    else:
        pending = children(scope)[::-1]
    targets: set[cst.CSTNode] = set()

    def bind(name: str, node: cst.CSTNode) -> None:
        found.bindings.setdefault(name, []).append(node)

    while pending:
        node = pending.pop()
        kind = type(node)
        if type(node) is cst.Name:
            if node in targets:
                bind(node.value, node)
            else:
                found.uses.append(node)
        elif type(node) is cst.Attribute or type(node) is cst.Arg:
            pending.append(node.value)
        elif kind in SCOPES:
            found.nested.append(node)
            if isinstance(node, cst.FunctionDef | cst.ClassDef):
                bind(node.name.value, node)
            pending += _evaluated_outside(node)[::-1]
        elif type(node) is cst.Import or type(node) is cst.ImportFrom:
            for alias in () if isinstance(node.names, cst.ImportStar) else node.names:
                bind(bound_name(alias), alias)
        elif type(node) is cst.Global or type(node) is cst.Nonlocal:
            found.outer.update(item.name.value for item in node.names)
        else:
            if (field := _TARGET_FIELDS.get(kind)) and (target := getattr(node, field)):
                targets.update(target_names(target))
                if kind is cst.AugAssign and type(target) is cst.Name:
                    found.uses.append(target)
            pending += children(node)[::-1]
    for name in found.outer:
        # A write to an outer name needs that name as much as a read does.
        found.uses.extend(n for n in found.bindings.pop(name, ()) if type(n) is cst.Name)
    return found


_TARGET_FIELDS: dict[type, str] = {
    **dict.fromkeys((cst.AssignTarget, cst.AnnAssign, cst.AugAssign, cst.NamedExpr), "target"),
    **dict.fromkeys((cst.For, cst.CompFor, cst.Del), "target"),
    **dict.fromkeys((cst.AsName, cst.MatchAs, cst.MatchStar), "name"),
}


def _evaluated_outside(scope: cst.CSTNode) -> list[cst.CSTNode]:
    """The parts of a definition that belong to the scope around it."""
    parts: list[cst.CSTNode | None] = []
    if isinstance(scope, cst.FunctionDef | cst.Lambda):
        for parameter in parameters_of(scope):
            parts += [parameter.annotation, parameter.default]
    if isinstance(scope, cst.FunctionDef):
        parts += [*scope.decorators, scope.returns]
    if isinstance(scope, cst.ClassDef):
        parts += [*scope.decorators, *scope.bases, *scope.keywords]
    return [part for part in parts if part is not None]


def free_names(scope: cst.CSTNode) -> list[cst.Name]:
    """Each use, in this scope or one nested in it, of a name from further out."""
    names = names_in(scope)
    inner = [use for nested in names.nested for use in free_names(nested)]
    own = [use for use in names.uses if use.value not in names.bindings]
    if isinstance(scope, cst.ClassDef):
        return own + inner
    return own + [use for use in inner if use.value not in names.bindings]


def words_in(node: cst.CSTNode) -> set[str]:
    """Every name and attribute name below the node."""
    return {each.value for each in walk(node) if type(each) is cst.Name}


def is_generator(node: cst.FunctionDef | cst.Lambda) -> bool:
    inside = walk(node.body, stop_at=(cst.FunctionDef, cst.Lambda, cst.ClassDef))
    return any(type(each) is cst.Yield for each in inside)


class Outline(NamedTuple):
    """What can be told of a function without running it."""

    words: set[str]
    free: set[str]
    imports: list[cst.Import | cst.ImportFrom]


def outline_of(function: cst.CSTNode) -> Outline:
    nodes = list(walk(function))
    return Outline(
        {each.value for each in nodes if type(each) is cst.Name},
        {use.value for use in free_names(function)},
        [each for each in nodes if type(each) is cst.Import or type(each) is cst.ImportFrom],
    )
