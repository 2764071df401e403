"""The second gate: whether a file that only mentions dataclasses is worth libcst's time."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from raylint.source.syntax import parse_with_cpython


def may_have_mutable_default(text: str) -> bool:
    try:
        module = parse_with_cpython(text)
    except SyntaxError:
        return (
            True  # It may be newer syntax, which libcst reads; if not, libcst says what is wrong.
        )
    return any(
        isinstance(field, ast.AnnAssign) and field.value and not _is_plainly_immutable(field.value)
        for statement in _statements(module)
        if isinstance(statement, ast.ClassDef) and statement.decorator_list
        for field in statement.body
    )


def _statements(module: ast.Module) -> Iterator[ast.AST]:
    pending: list[ast.AST] = [module]
    while pending:
        node = pending.pop()
        yield node
        for name in ("body", "orelse", "finalbody", "handlers", "cases"):
            pending += getattr(node, name, ())


def _is_plainly_immutable(default: ast.expr) -> bool:
    if isinstance(default, ast.Call):
        if not ast.unparse(default.func).endswith("field") or default.args:
            return False
        given = (each.value for each in default.keywords if each.arg in ("default", None))
        return all(map(_is_plainly_immutable, given))
    if isinstance(default, ast.UnaryOp):
        return _is_plainly_immutable(default.operand)
    if isinstance(default, ast.BinOp):
        return _is_plainly_immutable(default.left) and _is_plainly_immutable(default.right)
    return isinstance(default, ast.Constant | ast.Tuple | ast.JoinedStr | ast.Lambda)
