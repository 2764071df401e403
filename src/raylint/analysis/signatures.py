"""What Ray finds when it inspects a train function."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.machine.attributes import own_method
from raylint.analysis.machine.names import home_of
from raylint.analysis.scopes import words_in
from raylint.analysis.trace import Call, Job, Run
from raylint.analysis.values import (
    Const,
    Dict,
    Function,
    Kind,
    Partial,
    Seq,
    Unknown,
    Value,
    options_of,
)
from raylint.knowledge.worker_api import WORKER_API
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


def call_in_place_of_function(driver: Run, job: Job) -> Call | None:
    """The call of a project's function whose result is given in place of a train function."""
    given = job.function
    if given is None or job.call is None or job.is_tuning or function_behind(given):
        return None
    calls = driver.calls()
    earlier = calls[: calls.index(job.call)] if job.call in calls else []
    frames = {step.frame for step in job.call.stack()}
    for call in reversed(earlier):
        is_candidate = call.frame in frames and not call.is_dropped
        if is_candidate and type(call.callee) is Function and call.callee.name != "__init__":
            results = options_of(call.result)
            if given in results and _gives_no_callable(earlier, call, results):
                return call
    return None


def _gives_no_callable(calls: list[Call], call: Call, results: list[Value]) -> bool:
    if all(map(_is_data, results)):
        return True
    # What it returns is not known, but a factory would not do a worker's work.
    is_vague = all(_is_data(each) or type(each) is Unknown for each in results)
    return is_vague and any(each.name in WORKER_API and call in each.stack() for each in calls)


def _is_data(value: Value) -> bool:
    return isinstance(value, Const | Dict | Seq) or (
        type(value) is Unknown and value.kind is not Kind.ANY
    )
