"""What one of Ray's functions or classes takes, what it rejects, and whether it only raises."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from ray_wheel import Definition, Ray, last_name, names_bound_by

EMPTY_BASES = frozenset({"ABC", "Generic", "object", "Protocol"})
SIGNATURE_KEEPERS = frozenset(
    {
        *("PublicAPI", "DeveloperAPI", "Deprecated", "dataclass", "_copy_doc"),
        *("_warn_session_misuse", "requires_train_worker"),
    }
)
"""Under any other decorator, a signature is not relied on."""


class Signature(NamedTuple):
    keywords: list[str]
    positional: int


class Class(NamedTuple):
    lineage: list[ast.ClassDef]
    is_complete: bool
    """False if it has an ancestor from outside Ray."""

    def methods(self, name: str) -> list[ast.FunctionDef]:
        """The method, and those that it overrides."""
        members = (member for cls in self.lineage for member in reversed(cls.body))
        return [each for each in members if isinstance(each, ast.FunctionDef) and each.name == name]

    def members(self) -> dict[str, ast.stmt]:
        statements = (statement for cls in reversed(self.lineage) for statement in cls.body)
        return {name: each for each in statements for name in names_bound_by(each)}


def class_of(ray: Ray, definition: Definition) -> Class:
    assert isinstance(definition.node, ast.ClassDef)
    lineage, is_complete = [definition.node], True
    for base in definition.node.bases:
        name = last_name(base.value if isinstance(base, ast.Subscript) else base)
        parent = ray.definition(definition.module, name)
        if parent and parent != definition and isinstance(parent.node, ast.ClassDef):
            ancestors = class_of(ray, parent)
            lineage = [each for each in lineage if each not in ancestors.lineage]
            lineage += ancestors.lineage
            is_complete &= ancestors.is_complete
        elif name not in EMPTY_BASES:
            is_complete = False
    return Class(lineage, is_complete)


def decorators(node: ast.stmt) -> set[str]:
    listed = getattr(node, "decorator_list", ())
    return {last_name(each.func if isinstance(each, ast.Call) else each) for each in listed}


def function_signature(node: ast.FunctionDef, skipped: int = 0) -> Signature | None:
    """None unless it is closed, with no `*args` or `**kwargs`."""
    args = node.args
    if args.vararg or args.kwarg or not decorators(node) <= SIGNATURE_KEEPERS:
        return None
    keywords = [each.arg for each in [*args.args[skipped:], *args.kwonlyargs]]
    return Signature(keywords, len(args.posonlyargs) + len(args.args) - skipped)


def class_signature(cls: Class) -> Signature | None:
    if not cls.is_complete or cls.methods("__new__"):
        return None
    for index, ancestor in enumerate(cls.lineage):
        if not decorators(ancestor) <= SIGNATURE_KEEPERS:
            return None
        if own := Class([ancestor], True).methods("__init__"):
            return function_signature(own[0], skipped=1)
        if "dataclass" in decorators(ancestor):
            body = (statement for each in cls.lineage[index:] for statement in each.body)
            fields = {last_name(each.target) for each in body if isinstance(each, ast.AnnAssign)}
            return Signature(sorted(fields), len(fields))
    return None


def constructors(ray: Ray, cls: Class) -> Iterator[ast.FunctionDef]:
    """The methods that certainly run when an instance is made."""
    pending = ["__new__", "__init__", "__post_init__"]
    for name in pending:
        for method in cls.methods(name):
            yield method
            calls = [ast.unparse(call.func) for call in _certain_calls(ray, method.body)]
            own = {call.removeprefix("self.") for call in calls if call.startswith("self.")}
            pending += sorted(own.difference(pending))
            if not any(call.startswith("super(") and call.endswith(name) for call in calls):
                break


def _certain_calls(ray: Ray, body: list[ast.stmt]) -> Iterator[ast.Call]:
    for statement in ray.certain(body):
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            yield statement.value


def always_raises(ray: Ray, body: list[ast.stmt]) -> bool:
    """Ray retires a name by making it raise DeprecationWarning."""
    for statement in ray.certain(body):
        if isinstance(statement, ast.Raise):
            return "DeprecationWarning" in ast.unparse(statement)
        if isinstance(statement, ast.If | ast.Try | ast.Return) and any(
            isinstance(node, ast.Return) for node in ast.walk(statement)
        ):
            return False
    return False


def import_raises(ray: Ray, module: str) -> bool:
    body = ray.wheel.body(module)
    called = (ray.definition(module, last_name(call.func)) for call in _certain_calls(ray, body))
    helpers = [each.node.body for each in called if each and isinstance(each.node, ast.FunctionDef)]
    return any(always_raises(ray, each) for each in (body, *helpers))


def rejections(ray: Ray, function: ast.FunctionDef) -> Iterator[tuple[str, str]]:
    """Each retired parameter, as `rejects` it or `rejects-unless-none` it."""
    lists = {
        name: statement.value
        for statement in function.body
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.List)
        for name in names_bound_by(statement)
    }
    parameters = {each.arg for each in [*function.args.args, *function.args.kwonlyargs]}
    for statement in ray.certain(function.body):
        listed: list[str] = []
        if isinstance(statement, ast.For) and last_name(statement.iter) in lists:
            # for name in names: if getattr(self, name) != _DEPRECATED: raise ...
            items = lists[last_name(statement.iter)].elts
            listed = [str(each.value) for each in items if isinstance(each, ast.Constant)]
            statement = statement.body[0]
        if not isinstance(statement, ast.If) or not always_raises(ray, statement.body):
            continue
        test = statement.test
        is_any = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or)
        for part in test.values if isinstance(test, ast.BoolOp) and is_any else [test]:
            if isinstance(part, ast.Compare) and (verb := _verb(part)):
                name = last_name(part.left)
                is_own = name in parameters or ast.unparse(part.left) == f"self.{name}"
                yield from ((verb, each) for each in ([name] if is_own else listed))


def _verb(test: ast.Compare) -> str | None:
    if not isinstance(test.ops[0], ast.IsNot | ast.NotEq):
        return None
    other = ast.unparse(test.comparators[0])
    return (
        "rejects-unless-none" if other == "None" else "rejects" if "DEPRECATED" in other else None
    )
