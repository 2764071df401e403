"""Python's built-in functions."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from raylint.analysis.libraries.torch.networks import has_attribute, is_wrapped
from raylint.analysis.machine.attributes import SUPER, set_attribute
from raylint.analysis.machine.conditions import compare, truth
from raylint.analysis.machine.containers import loosen, set_item
from raylint.analysis.machine.exceptions import fail
from raylint.analysis.machine.operators import computed_from, fold, joined
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.outside.results import pure_result
from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.logic import DIVERGENT, FALSE, TRUE, WORLD_SIZE, Formula
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    NONE,
    REST,
    Api,
    Choice,
    Class,
    Const,
    Dict,
    Function,
    Holder,
    Kind,
    Obj,
    Partial,
    Seq,
    Text,
    Unknown,
    Value,
    exact_items,
    fixed,
    kind_of,
    may_be_missing,
    options_of,
)
from raylint.knowledge.library import under

_FOLDED: dict[str, Callable[..., Any]] = {
    **{f"builtins.{each.__name__}": each for each in (int, float, abs, min, max, round)},
    **{f"math.{each.__name__}": each for each in (math.ceil, math.floor)},
}
_ALWAYS_NUMBERS = under("builtins", "int float") | under("math", "ceil floor")
_ARRAY_ATTRIBUTES = {
    Kind.TENSOR: ("item", "tolist", "shape", "detach", "cpu", "numpy", "to"),
    Kind.ARRAY: ("item", "tolist", "shape"),
}
_BUILTIN_TYPES = {"dict", "list", "tuple", "set", "str", "int", "float", "bool"}


@models(_FOLDED)
def _arithmetic(m: Machine, call: Call) -> Value | None:
    if call.args.keywords or call.args.more_positional or not call.args.positional:
        return None
    if any(type(each) is Seq for each in call.args.positional):
        return _total(m, call)
    if call.name == "builtins.int" and call.args.positional[0].variance & WORLD_SIZE:
        first = call.args.positional[0]
        if m.run.job is not None and first.term == m.run.job.workers.term:
            return first
    result = fold(m, call.name, _FOLDED[call.name], call.args.positional)
    for number in options_of(result) if call.name in _ALWAYS_NUMBERS else ():
        if type(number) is Unknown:
            number.kind, number.device, number.is_scalar = Kind.NUMBER, None, None
    return result


@models("builtins.sum")
def _total(m: Machine, call: Call) -> Value:
    items = m.present(m.element(call.args.first or Unknown(), call.site))
    total = computed_from(m, call.name, [items])
    total.variance |= pure_result(m, call).variance
    return total


@models("builtins.str", "os.fspath")
def _string(m: Machine, call: Call) -> Value:
    value = call.args.first or Const("")
    if type(value) is Choice and Text in map(type, options_of(value)):
        return m.each(value, call.site, lambda each: joined(m, [each]))
    if type(value) is Text or value.made_by is not None:
        return joined(m, [value])
    result = fold(m, call.name, str, [value])
    if type(result) is Unknown:
        result.kind, result.device = Kind.TEXT, None
    return result


@models("builtins.bool")
def _bool(m: Machine, call: Call) -> Value:
    return m.boolean(truth(m, call.args.first or NONE))


@models("builtins.len")
def _length(m: Machine, call: Call) -> Value:
    def length(value: Value) -> Value:
        slots = value.slots if isinstance(value, Seq | Dict) else {REST: value}
        if REST not in slots and not any(map(may_be_missing, slots.values())):
            return Const(len(slots))
        result = m.derive(How.LENGTH, [value], Kind.NUMBER)
        # The ranks' shares of the data are equally long; a list that only some add to is not.
        result.variance &= ~DIVERGENT
        for item in slots.values():
            result.variance |= m.logic.variance(m.absence(item))
        return result

    return m.each(call.args.first or Unknown(), call.site, length)


@models("builtins.any", "builtins.all")
def _any_or_all(m: Machine, call: Call) -> Value | None:
    items = exact_items(call.args.first)
    if items is None:
        return None
    truths = [truth(m, item) for item in items]
    if call.name == "builtins.any":
        return m.boolean(m.logic.any_of(truths))
    return m.boolean(m.logic.negate(m.logic.any_of(map(m.logic.negate, truths))))


@models("builtins.print")
def _print(m: Machine, call: Call) -> Value:
    return NONE


@models("builtins.exit", "builtins.quit", "sys.exit", "os._exit")
def _exit(m: Machine, call: Call) -> Value:
    fail(m)
    return NONE


@models("builtins.super")
def _super(m: Machine, call: Call) -> Value | None:
    function, slots = m.frame.function, m.frame.scope.slots
    if len(call.args.positional) == 2:
        after, receiver = call.args.positional
    elif function is not None and function.owner is not None and parameters_of(function.node):
        first = parameters_of(function.node)[0].name.value
        after, receiver = function.owner, slots.get(first) or Unknown()
    else:
        return Unknown()
    return Obj(type_name=SUPER, slots={"object": m.narrow(receiver), "after": after})


@models("builtins.getattr")
def _getattr(m: Machine, call: Call) -> Value | None:
    if len(call.args.positional) < 2:
        return None
    target, name, *fallback = call.args.positional

    def get(value: Value) -> Value:
        there = _has(m, value, fixed(name)) if fallback else TRUE
        found = m.under(there, call.site, lambda: m.attribute(value, fixed(name), call.site))
        if fallback and type(value) is Unknown and type(found) is Unknown:
            found.default = fallback[0] if type(fallback[0]) is Const else None
            return found
        return m.select(there, found, fallback[0]) if found and fallback else found or fallback[0]

    if type(fixed(name)) is not str:
        m.escape(target)
        return None
    return m.each(target, call.site, get) if m.path else Unknown()


@models("builtins.hasattr")
def _hasattr(m: Machine, call: Call) -> Value | None:
    if len(call.args.positional) != 2 or type(name := fixed(call.args.positional[1])) is not str:
        return None
    return m.each(call.args.positional[0], call.site, lambda each: m.boolean(_has(m, each, name)))


def _has(m: Machine, value: Value, name: str) -> Formula:
    if (known := has_attribute(m, value, name)) is not None:
        return known
    if name in _ARRAY_ATTRIBUTES.get(kind_of(value), ()):
        return TRUE
    if type(value) is Const:
        return TRUE if hasattr(value.value, name) else FALSE
    if type(value) is Dict and value.has_attributes:
        return compare(m, "in", Const(name), value)
    if type(value) is Obj:
        lineage = value.cls.lineage if value.cls is not None else []
        if any(name in cls.slots for cls in lineage):
            return TRUE
        if name in value.slots:
            return m.logic.negate(m.absence(value.slots[name]))
    return m.logic.fact(("has", value.term, name))


@models("builtins.setattr")
def _setattr(m: Machine, call: Call) -> Value | None:
    if len(call.args.positional) != 3:
        return None
    target, name, value = call.args.positional
    if type(fixed(name)) is str:
        set_attribute(m, target, fixed(name), value, call.site)
    elif type(target) is Dict:
        set_item(m, target, name, value, call.site)
    elif isinstance(target, Holder):
        loosen(m, target)
        m.store(target, REST, Unknown())
        m.escape(value)
    return NONE


@models("builtins.isinstance")
def _isinstance(m: Machine, call: Call) -> Value | None:
    if len(call.args.positional) != 2:
        return None
    subject, wanted = call.args.positional
    classes = exact_items(wanted) or [wanted]

    def test(value: Value) -> Value:
        return m.boolean(m.logic.any_of(_is_instance(m, value, cls) for cls in classes))

    return m.each(subject, call.site, test)


def _is_instance(m: Machine, value: Value, cls: Value) -> Formula:
    if type(value) is Dict and value.has_attributes:
        is_mapping = cls.type_name.endswith(("DictConfig", "Mapping", "Container"))
        return TRUE if is_mapping else FALSE
    own_type = type(value.value).__name__ if type(value) is Const else value.type_name
    is_builtin = type(value) is Const or own_type in _BUILTIN_TYPES
    name = cls.type_name.removeprefix("builtins.") if type(cls) is Api else ""
    if name == "torch.nn.DistributedDataParallel" and type(value) is Obj and value.is_module:
        return is_wrapped(m, value)
    if type(cls) is Class and type(value) is Obj and value.cls is not None:
        return TRUE if cls in value.cls.lineage else FALSE
    if name and (own_type in (name, f"{name}()") or (own_type, name) == ("bool", "int")):
        return TRUE
    if kind_of(value) is Kind.TENSOR and name == "torch.Tensor":
        return TRUE
    if kind_of(value) is Kind.TENSOR and (
        name in _BUILTIN_TYPES or name.startswith(("numbers.", "numpy."))
    ):
        return FALSE
    if is_builtin and (name in _BUILTIN_TYPES or type(cls) is Class or name.startswith("torch.")):
        return FALSE
    if kind_of(value) is Kind.NUMBER and name == "torch.Tensor":
        return FALSE
    return m.logic.fact(("is a", value.term, cls.term))


@models("builtins.callable")
def _callable(m: Machine, call: Call) -> Value | None:
    def test(value: Value) -> Value:
        if type(value) is Const or isinstance(value, Function | Partial | Class):
            return m.boolean(FALSE if type(value) is Const else TRUE)
        return m.boolean(m.logic.fact(("callable", value.term)))

    return m.each(call.args.first or Unknown(), call.site, test)
