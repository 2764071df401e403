"""`def`, `lambda` and `class`, with their decorators."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst

from raylint.analysis.machine.classes import define_class, record_fields
from raylint.analysis.machine.names import bind
from raylint.analysis.machine.state import Machine
from raylint.analysis.scopes import parameters_of
from raylint.analysis.trace import Arguments
from raylint.analysis.values import (
    NO,
    Api,
    Binding,
    Class,
    Function,
    Obj,
    Partial,
    Unknown,
    Value,
    fixed,
    options_of,
    overridable,
)
from raylint.knowledge.classes import COMMAND_DECORATORS, RECORD_DECORATORS
from raylint.knowledge.ranks import RANK_ZERO_DECORATORS
from raylint.source.parsing import Site

REMOTE = "ray.remote()"
_BINDINGS = {
    "builtins.staticmethod": Binding.STATIC,
    "builtins.classmethod": Binding.CLASS,
    "builtins.property": Binding.PROPERTY,
    "functools.cached_property": Binding.PROPERTY,
}


def define_function(m: Machine, node: cst.FunctionDef | cst.Lambda) -> Function:
    scope = m.frame.scope
    defaults = {p.name.value: m.evaluate(p.default) for p in parameters_of(node) if p.default}
    around = scope.parent if scope.is_class and scope.parent else scope
    function = Function(node, around, defaults, site=m.site(node))
    if m.is_recording and isinstance(node, cst.FunctionDef):
        m.defined.append(function)
    return function


def execute_function_def(m: Machine, node: cst.FunctionDef) -> None:
    function = define_function(m, node)
    if not any(_is_accessor(decorator.decorator) for decorator in node.decorators):
        bind(m, node.name.value, _decorated(m, function, node.decorators))


def _is_accessor(decorator: cst.BaseExpression) -> bool:
    return isinstance(decorator, cst.Attribute) and decorator.attr.value in ("setter", "deleter")


def execute_class_def(m: Machine, node: cst.ClassDef) -> None:
    bind(m, node.name.value, _decorated(m, define_class(m, node), node.decorators))


def _decorated(m: Machine, value: Value, decorators: Sequence[cst.Decorator]) -> Value:
    for node in reversed(decorators):
        site = m.site(node.decorator)
        value = _apply(m, options_of(m.evaluate(node.decorator))[0], value, site)
    return value


def _apply(m: Machine, decorator: Value, value: Value, site: Site) -> Value:
    """An outside decorator that is not known is taken to leave the definition as it is."""
    if isinstance(decorator, Function | Partial | Class) or (
        type(decorator) is Obj and decorator.cls
    ):
        result = m.call(decorator, Arguments([value]), site)
        return value if type(result) is Unknown else result
    call = decorator.made_by if type(decorator) is not Api else None
    name, args = (call.name, call.args) if call else (decorator.type_name, Arguments())
    if name == "ray.remote":
        return Obj(type_name=REMOTE, slots={"target": value})
    if type(value) is Class and name in RECORD_DECORATORS:
        value.record = RECORD_DECORATORS[name]
        value.options.update(args.keywords)
        if args.more_keywords is not None:
            value.options.setdefault("frozen", Unknown())
        if value.record == "dataclass":
            record_fields(m, value)
    elif type(value) is Function:
        _mark_function(value, name, args, site)
    return value


def _mark_function(function: Function, name: str, args: Arguments, site: Site) -> None:
    if name in _BINDINGS:
        function.binding = _BINDINGS[name]
    elif name in ("contextlib.contextmanager", "contextlib.asynccontextmanager"):
        function.is_context_manager = True
    elif name in RANK_ZERO_DECORATORS:
        function.rank_zero_only = site
    elif name in COMMAND_DECORATORS:
        function.is_command = True
    elif name in ("click.option", "click.argument"):
        flags = [flag for value in args.positional if type(flag := fixed(value)) is str]
        plain = [flag for flag in flags if flag.isidentifier()]
        if flags:
            written = (plain or sorted(flags, key=len))[-1].partition("/")[0]
            default = args.get("default") or (NO if fixed(args.get("is_flag")) else None)
            function.defaults[written.lstrip("-").replace("-", "_").lower()] = overridable(default)
