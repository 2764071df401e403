"""Walks libcst trees without recursion, and without visiting white space or punctuation."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from functools import cache
from typing import Any

import libcst as cst

_TRIVIA = frozenset(
    {
        *("lpar", "rpar", "lbracket", "rbracket", "lbrace", "rbrace", "comma", "semicolon"),
        *("colon", "first_colon", "second_colon", "equal", "dot", "operator", "asynchronous"),
        *("header", "footer", "leading_lines", "lines_after_decorators", "trailing_whitespace"),
        *("leading_whitespace", "relative", "indent", "star", "start", "end", "conversion"),
    }
)
_SIMPLE_LINES = (cst.SimpleStatementLine, cst.SimpleStatementSuite)
_LEAVES = (cst.Name, cst.SimpleString, cst.Integer, cst.Float, cst.Imaginary)


@cache
def _child_fields(kind: type[cst.CSTNode]) -> tuple[str, ...]:
    if issubclass(kind, _LEAVES):
        return ()
    names = (field.name for field in dataclasses.fields(kind))
    return tuple(name for name in names if name not in _TRIVIA and "whitespace" not in name)


@cache
def _is_node_type(kind: type) -> bool:
    # isinstance on an abstract base class is slow, and this is the innermost loop.
    return issubclass(kind, cst.CSTNode)


def children(node: cst.CSTNode) -> list[cst.CSTNode]:
    found: list[cst.CSTNode] = []
    for name in _child_fields(type(node)):
        child = getattr(node, name)
        kind: type = type(child)
        if kind is tuple or kind is list:
            found += child
        elif _is_node_type(kind):
            found.append(child)
    return found


def walk(node: cst.CSTNode, stop_at: tuple[type, ...] = ()) -> Iterator[cst.CSTNode]:
    """The node and all below it, parents first. It yields, but does not enter, `stop_at`."""
    yield node
    pending = children(node)[::-1]
    while pending:
        current = pending.pop()
        yield current
        if type(current) not in stop_at:
            pending += children(current)[::-1]


def functions_in(module: cst.Module) -> Iterator[cst.FunctionDef]:
    """Every `def`, found without entering any expression."""
    pending: list[cst.CSTNode] = [module]
    while pending:
        node = pending.pop()
        if type(node) is cst.FunctionDef:
            yield node
        for name in ("body", "orelse", "finalbody", "handlers", "cases"):
            part: Any = getattr(node, name, None) or ()
            parts = part if type(part) is tuple or type(part) is list else [part]
            pending += [each for each in parts if type(each) not in _SIMPLE_LINES]


def dotted_name(node: cst.CSTNode | None) -> str | None:
    """`a.b.c` for a chain of attributes on a name, else None."""
    parts = []
    while type(node) is cst.Attribute:
        parts.append(node.attr.value)
        node = node.value
    return ".".join([node.value, *reversed(parts)]) if type(node) is cst.Name else None
