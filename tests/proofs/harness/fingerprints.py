"""Digests that tell whether a script, or what is asserted of its runs, has changed."""

import ast
import dataclasses
import enum
import hashlib
import inspect
import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from types import FunctionType


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def digest_of_checks(*checks: object) -> str:
    """Follows each predicate into the functions and constants that it uses.

    It reads syntax trees, so that comments, layout and the version of Python do not count.
    """
    return digest(_described(checks, ()))


def _described(value: object, callers: tuple[FunctionType, ...]) -> object:
    if isinstance(value, FunctionType):
        return value.__name__ if value in callers else _function(value, (*callers, value))
    if inspect.ismodule(value) or inspect.isclass(value) or inspect.isbuiltin(value):
        return value.__name__
    if dataclasses.is_dataclass(value):
        # Without the defaults, so that a new field leaves the records as they are.
        given = [f.name for f in dataclasses.fields(value) if getattr(value, f.name) != f.default]
        return [type(value).__name__, _described({n: getattr(value, n) for n in given}, callers)]
    if isinstance(value, Mapping):
        return _described(list(value.items()), callers)
    if isinstance(value, list | tuple):
        return [_described(each, callers) for each in value]
    if isinstance(value, set | frozenset):
        return sorted((_described(each, callers) for each in value), key=repr)
    if value is None or isinstance(value, str | bytes | int | float | range | enum.Enum):
        return repr(value)
    raise TypeError(f"a proof's predicate uses a {type(value).__name__}, which cannot be recorded")


def _function(function: FunctionType, callers: tuple[FunctionType, ...]) -> object:
    code = function.__code__
    nodes = [
        node
        for node in ast.walk(_parsed(code.co_filename))
        if isinstance(node, ast.Lambda | ast.FunctionDef) and node.lineno == code.co_firstlineno
    ]
    if not nodes:
        raise TypeError(f"the source of the predicate {function.__name__} cannot be found")
    names = _outer_names([each for node in nodes for each in ast.walk(node)])
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    scope = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    scope.update(zip(code.co_freevars, cells, strict=True))
    used = [sorted(scope.items()), function.__defaults__, function.__kwdefaults__]
    return [[list(_syntax(node)) for node in nodes], _described(used, callers)]


def _outer_names(nodes: list[ast.AST]) -> set[str]:
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {name.id for name in names} - own


def _syntax(node: ast.AST) -> Iterator[object]:
    """Unlike `ast.dump`, it leaves out the empty fields that newer Pythons add."""
    yield type(node).__name__
    for name, value in ast.iter_fields(node):
        for each in value if isinstance(value, list) else [value]:
            if each is not None:
                yield [name, list(_syntax(each)) if isinstance(each, ast.AST) else repr(each)]


@cache
def _parsed(path: str) -> ast.Module:
    return ast.parse(Path(path).read_bytes())
