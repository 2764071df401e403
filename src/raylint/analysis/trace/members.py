"""Looks up variables and class members without running anything."""

from __future__ import annotations

from raylint.analysis.trace.values import Class, Function, Obj, Partial, Scope, Unknown, Value


def home_of(scope: Scope, name: str) -> Scope | None:
    """The scope in which a name that is read in `scope` is bound."""
    current: Scope | None = scope.outer_names.get(name, scope)
    while current is not None and name not in current.slots:
        current = current.parent
    return current


def class_member(lineage: list[Class], name: str) -> Value | None:
    return next((cls.slots[name] for cls in lineage if name in cls.slots), None)


def own_method(value: Value, name: str) -> Value | None:
    """The method, bound, if the value is an instance of a project class that defines it."""
    if type(value) is not Obj or value.cls is None:
        return None
    member = class_member(value.cls.lineage, name)
    return bound(member, value) if type(member) is Function else None


def bound(function: Function, receiver: Value) -> Partial:
    return Partial(function, (receiver,), term=hash((function.term, receiver.term)))


def tuple_fields(value: Value) -> list[Value] | None:
    """The items of a NamedTuple."""
    if type(value) is not Obj or value.cls is None or value.cls.record != "tuple":
        return None
    return [value.slots.get(name) or Unknown() for name in value.cls.fields]


_CUSTOM_PICKLING = ("__getstate__", "__reduce__", "__reduce_ex__")


def has_custom_pickling(instance: Obj) -> bool:
    lineage = instance.cls.lineage if instance.cls is not None else []
    return any(class_member(lineage, method) for method in _CUSTOM_PICKLING)
