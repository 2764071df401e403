"""The standard library's helpers that copy, convert and wrap objects."""

from __future__ import annotations

from raylint.analysis.machine.attributes import as_dict
from raylint.analysis.machine.classes import finish_init
from raylint.analysis.machine.containers import copy_of, loosen
from raylint.analysis.machine.import_path import extend_import_path
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import DECORATORS, models
from raylint.analysis.outside.results import new_object
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.values import NAMESPACE, NONE, REST, Obj, Partial, Unknown, Value
from raylint.knowledge.library import under


@models("builtins.vars", "dataclasses.asdict")
def fields_as_dict(m: Machine, call: Call) -> Value | None:
    value = call.args.first or Unknown()
    return nested_dict(m, value, call.name != "builtins.vars") if type(value) is Obj else None


def nested_dict(m: Machine, value: Value, deep: bool, depth: int = 4) -> Value:
    if type(value) is not Obj:
        return value
    result = as_dict(m, value, fields_only=deep)
    for key, item in result.slots.items() if deep and depth else ():
        if type(item) is Obj and item.cls is not None and item.cls.record:
            result.slots[key] = nested_dict(m, item, deep, depth - 1)
    return result


@models("dataclasses.replace")
def replaced_fields(m: Machine, call: Call) -> Value | None:
    copy = copy_of(m, call.args.first or Unknown())
    if type(copy) is not Obj or copy.cls is None:
        return None
    if call.args.more_keywords is not None:
        loosen(m, copy)
    copy.slots.update(call.args.keywords)
    finish_init(m, copy, call.site)
    return copy


@models("copy.copy", "copy.deepcopy")
def _copy(m: Machine, call: Call) -> Value:
    return copy_of(m, call.args.first or Unknown(), deep=call.name == "copy.deepcopy")


@models("types.SimpleNamespace", "argparse.Namespace")
def _namespace(m: Machine, call: Call) -> Value:
    namespace = new_object(m, call, NAMESPACE)
    namespace.slots.update(call.args.keywords)
    if call.args.more_keywords is not None:
        namespace.slots[REST] = Unknown()
    return namespace


@models("functools.partial")
def partial_call(m: Machine, call: Call) -> Value | None:
    if not call.args.positional:
        return None
    callee, *positional = call.args.positional
    partial = Partial(
        callee, tuple(positional), dict(call.args.keywords), site=call.site, made_by=call
    )
    partial.more_keywords = call.args.more_keywords
    return partial


@models("typing.cast")
def _cast(m: Machine, call: Call) -> Value | None:
    return call.args.get("val", 1)


@models(under("sys.path", "append insert extend"), "site.addsitedir")
def _extend_import_path(m: Machine, call: Call) -> Value:
    for added in call.args.positional[-1:]:
        extend_import_path(m, added, call.site)
    return NONE


@DECORATORS.register(under("functools", "singledispatch singledispatchmethod"))
def _overloaded(function: Value, args: Arguments) -> Value:
    """Which of its overloads a call runs is not worked out, so this one is no evidence."""
    return Unknown()
