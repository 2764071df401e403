"""Assigns a value to a target: a name, an attribute, a subscript, or several at once."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst

from raylint.analysis.machine.attributes import get_item, set_attribute, store_item
from raylint.analysis.machine.import_path import extend_import_path
from raylint.analysis.machine.names import bind
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.members import tuple_fields
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    MISSING,
    NONE,
    Const,
    Dict,
    Unknown,
    Value,
    exact_items,
    next_serial,
)


def assign(m: Machine, target: cst.BaseExpression, value: Value) -> None:
    site, start = m.site(target), next_serial()
    if type(target) is cst.Name:
        bind(m, target.value, value, site)
    elif type(target) is cst.Attribute:
        owner = m.evaluate(target.value)
        if (owner.type_name, target.attr.value) == ("sys", "path"):
            extend_import_path(m, value, site)
        set_attribute(m, owner, target.attr.value, value, site)
    elif type(target) is cst.Subscript:
        store_item(m, m.evaluate(target.value), subscript_key(m, target), value, site)
    elif isinstance(target, cst.Tuple | cst.List):
        for index, element in enumerate(target.elements):
            part = m.each(value, site, lambda whole: _part(m, whole, target.elements, index))  # noqa: B023
            assign(m, element.value, part)
    m.record_execution(target, m.path, start, value)


def _part(m: Machine, whole: Value, elements: Sequence[cst.BaseElement], index: int) -> Value:
    """What unpacking gives to one element of the target."""
    site = m.site(elements[index].value)
    star = next((i for i, each in enumerate(elements) if type(each) is cst.StarredElement), None)
    items = exact_items(whole) or tuple_fields(whole)
    position = index if star is None or index <= star else index - len(elements)
    if items is None:
        if type(whole) is Dict:
            key = m.element(whole, site)
            # Whoever unpacks a dict was mostly after its values, so it is taken to stem from them.
            return Unknown(How.KEY, (whole,), term=key.term, variance=key.variance)
        item = get_item(m, whole, Const(position), site)
        return m.many(item, "list", site) if index == star else item
    if index == star:
        return m.sequence(items[index : len(items) + index + 1 - len(elements)], "list", site)
    fits = len(items) == len(elements) if star is None else len(items) >= len(elements) - 1
    return m.narrow(items[position]) if fits else MISSING


def subscript_key(m: Machine, node: cst.Subscript) -> Value:
    parts = []
    for element in node.slice:
        index = element.slice
        if isinstance(index, cst.Index):
            parts.append(m.evaluate(index.value))
        elif isinstance(index, cst.Slice):
            bounds = (index.lower, index.upper, index.step)
            parts.append(
                m.derive(How.SLICE, [m.evaluate(each) if each else NONE for each in bounds])
            )
    return parts[0] if len(parts) == 1 else m.derive(How.INDICES, parts)
