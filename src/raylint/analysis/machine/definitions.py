"""`def`, `lambda` and `class`, with their decorators."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst

from raylint.analysis.machine.classes import define_class, record_fields
from raylint.analysis.machine.labels import apply_own_decorator
from raylint.analysis.machine.names import bind
from raylint.analysis.machine.state import Machine
from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.members import home_of
from raylint.analysis.trace.steps import Arguments
from raylint.analysis.trace.values import (
    Api,
    Binding,
    Class,
    Function,
    Imported,
    Unknown,
    Value,
    is_own_code,
    options_of,
)
from raylint.knowledge.known import KNOWN
from raylint.source.parsing import Site

_BINDINGS = {
    "builtins.staticmethod": Binding.STATIC,
    "builtins.classmethod": Binding.CLASS,
    "builtins.property": Binding.PROPERTY,
    "functools.cached_property": Binding.PROPERTY,
}


def define_function(m: Machine, node: cst.FunctionDef | cst.Lambda) -> Function:
    scope = m.frame.scope
    defaults = {p.name.value: _default(m, p.default) for p in parameters_of(node) if p.default}
    around = scope.parent if scope.is_class and scope.parent else scope
    function = Function(node, around, defaults, site=m.site(node))
    if m.is_recording and type(node) is cst.FunctionDef:
        m.defined.append(function)
    return function


def _default(m: Machine, node: cst.BaseExpression) -> Value:
    """A name from a module that has not been run stays as it is, until a call needs it."""
    if type(node) is cst.Name and (home := home_of(m.frame.scope, node.value)):
        held = home.slots[node.value]
        if type(held) is Imported and held.module.location.path not in m.modules.scopes:
            return held
    return m.evaluate(node)


def execute_function_def(m: Machine, node: cst.FunctionDef) -> None:
    function = define_function(m, node)
    if not node.decorators:
        bind(m, node.name.value, function)
        return
    accessors = (each.decorator for each in node.decorators)
    accessor = next((each for each in accessors if _is_accessor(each)), None)
    if not isinstance(accessor, cst.Attribute):
        bind(m, node.name.value, _decorated(m, function, node.decorators))
    elif accessor.attr.value == "setter":
        getter = m.frame.scope.slots.get(node.name.value)
        if type(getter) is Function:
            getter.setter = function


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
    if is_own_code(decorator):
        result = apply_own_decorator(m, decorator, value, site)
        return value if type(result) is Unknown else result
    call = decorator.made_by if type(decorator) is not Api else None
    name, args = (call.name, call.args) if call else (decorator.type_name, Arguments())
    if type(value) is Class and name in KNOWN.record_decorators:
        value.record = KNOWN.record_decorators[name]
        value.options.update(args.keywords)
        if args.more_keywords is not None:
            value.options.setdefault("frozen", Unknown())
        if value.record == "dataclass":
            record_fields(m, value)
    elif type(value) is Function:
        _mark_function(value, name, site)
    return m.outside_decorator(name, args, value)


def _mark_function(function: Function, name: str, site: Site) -> None:
    if name in _BINDINGS:
        function.binding = _BINDINGS[name]
    elif name in ("contextlib.contextmanager", "contextlib.asynccontextmanager"):
        function.is_context_manager = True
    elif name in KNOWN.rank_zero_decorators:
        function.rank_zero_only = site
    elif name in KNOWN.command_decorators:
        function.is_command = True
