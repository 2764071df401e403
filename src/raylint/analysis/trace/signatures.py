"""What Ray finds when it inspects a train function."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.members import home_of, own_method
from raylint.analysis.trace.values import (
    Class,
    Function,
    Obj,
    Partial,
    Value,
)
from raylint.source.tree import dotted_name

_KEEP_THE_SIGNATURE = frozenset(
    {"staticmethod", "classmethod", "no_grad", "inference_mode", "record"}
)
_MOST_WRAPPERS = 8


def function_behind(value: Value | None) -> Function | None:
    """The project's function that a call of the value runs first."""
    while type(value) is Partial:
        value = value.callee
    if value is not None and (method := own_method(value, "__call__")):
        return function_behind(method)
    return value if type(value) is Function else None


def required_parameters(value: Value | None, depth: int = _MOST_WRAPPERS) -> list[str] | None:
    """The positional parameters that are still to be filled, if known. Ray counts `*args` too."""
    if value is None or not depth:
        return None
    value = own_method(value, "__call__") or value
    if type(value) is Function:
        return _declared(value, depth)
    if type(value) is not Partial or value.more_keywords is not None:
        return None
    names = required_parameters(value.callee, depth - 1)
    if names is None or (value.made_by is not None and value.made_by.args.more_positional):
        return None
    filled = [name for name in names if not name.startswith("*")][: len(value.positional)]
    return [name for name in names if name not in filled and name not in value.keywords]


def _declared(function: Function, depth: int) -> list[str] | None:
    node = function.node
    for each in node.decorators if isinstance(node, cst.FunctionDef) else ():
        call = each.decorator if isinstance(each.decorator, cst.Call) else None
        name = (dotted_name(call.func if call else each.decorator) or "").rpartition(".")[2]
        if name == "wraps" and call is not None and call.args:
            wrapped = dotted_name(call.args[0].value) or ""
            return required_parameters(_variable(function, wrapped), depth - 1)
        # Any other may fill in parameters, as those of gin and hydra do.
        if name not in _KEEP_THE_SIGNATURE and not _returns_a_wrapper(_variable(function, name)):
            return None
    params = node.params
    names = [p.name.value for p in (*params.posonly_params, *params.params) if p.default is None]
    star = params.star_arg
    return [*names, f"*{star.name.value}"] if isinstance(star, cst.Param) else names


def _variable(function: Function, name: str) -> Value | None:
    home = home_of(function.scope, name)
    return home.slots[name] if home is not None else None


def _returns_a_wrapper(decorator: Value | None) -> bool:
    return type(decorator) is Function and "wraps" in words_in(decorator.node.body)


def underlying_function(value: Value | None) -> Function | Class | None:
    """What runs when the value is called."""
    while type(value) is Partial:
        value = value.callee
    if type(value) is Obj:
        return value.cls
    return value if isinstance(value, Function | Class) else None
