"""Attributes and subscripts of the project's own objects."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from raylint.analysis.machine.containers import dict_item, key_of, sequence_item, set_item
from raylint.analysis.machine.modules import api
from raylint.analysis.machine.names import globals_of, module_attribute
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.logic import DIVERGENT, MAY_DIFFER
from raylint.analysis.trace.members import bound, class_member, own_method, tuple_fields
from raylint.analysis.trace.steps import Arguments, Read
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    MISSING,
    NAMESPACE,
    NONE,
    REST,
    Binding,
    Choice,
    Class,
    Const,
    Dict,
    Function,
    Holder,
    Kind,
    Module,
    Obj,
    Seq,
    Unknown,
    Value,
    fixed,
    refilled,
)
from raylint.source.parsing import Site

SUPER = "super"
"""The `type_name` of what `super()` gives. It holds the `object`, and the class to go `after`."""


def get_attribute(m: Machine, value: Value, name: str, site: Site) -> Value:
    if type(value) is Choice:
        return m.each(value, site, lambda option: _attribute(m, option, name, site))
    return m.present(_attribute(m, value, name, site))


def _attribute(m: Machine, value: Value, name: str, site: Site) -> Value:
    if type(value) is Module:
        return module_attribute(m, value, name)
    if type(value) is Class:
        return _inherited(m, value, value.lineage, name, site)
    if type(value) is Obj:
        if value.type_name == SUPER:
            return _from_super(m, value, name, site)
        if value.is_module or value.cls is None:
            m.record(Read(site, m.path, m.context, value, name))
        own = value.slots.get(name, MISSING)
        m.note_read(site.node, own)
        lineage = value.cls.lineage if value.cls is not None else []
        if own is MISSING or any(name in cls.slots for cls in lineage):
            return m.present(own, lambda: _inherited(m, value, lineage, name, site))
        return m.present(own)
    if type(value) is Dict and value.has_attributes and not _is_config_method(name):
        return dict_item(m, value, Const(name), site)
    if type(value) is Const and value.value is None:
        return MISSING
    return _or_added(m, value, How.ATTRIBUTE, name, lambda: m.outside_attribute(value, name, site))


def _is_config_method(name: str) -> bool:
    return hasattr(dict, name) or name.startswith("merge_with")


def _add(m: Machine, target: Value, how: How, key: str, value: Value) -> None:
    """Remembers what is set on an unknown value, such as `args.rank = ...`."""
    if type(target) is Unknown:
        # As old as can be, so that loops and workers treat it as they would the value itself.
        m.store(m.additions.setdefault((target.term, how), Holder(serial=0)), key, value)


def _or_added(m: Machine, owner: Value, how: How, key: Hashable, own: Callable[[], Value]) -> Value:
    added = m.additions.get((owner.term, how))
    return own() if added is None else m.present(added.slots.get(key, MISSING), own)


def _inherited(
    m: Machine, receiver: Obj | Class, lineage: list[Class], name: str, site: Site
) -> Value:
    member = class_member(lineage, name)
    if member is not None:
        return m.each(m.present(member), site, lambda each: _as_seen_by(m, receiver, each, site))
    cls = receiver.cls if type(receiver) is Obj else receiver
    if name == "__class__" and cls is not None:
        return cls
    if name == "__dict__":
        return as_dict(m, receiver)
    if (fallback := own_method(receiver, "__getattr__")) and not name.startswith("_"):
        return m.call(fallback, Arguments([Const(name)]), site)
    return m.outside_attribute(receiver, name, site)


def _as_seen_by(m: Machine, receiver: Obj | Class, member: Value, site: Site) -> Value:
    if type(member) is not Function or member.binding is Binding.STATIC:
        return member
    if member.binding is Binding.CLASS:
        return bound(member, (receiver.cls or receiver) if type(receiver) is Obj else receiver)
    if type(receiver) is Class:
        return member
    if member.binding is Binding.PROPERTY:
        return m.call(member, Arguments([receiver]), site)
    return bound(member, receiver)


def _from_super(m: Machine, proxy: Obj, name: str, site: Site) -> Value:
    receiver, after = proxy.slots["object"], proxy.slots["after"]
    if not isinstance(receiver, Obj | Class):
        return Unknown()
    cls = receiver.cls if type(receiver) is Obj else receiver
    lineage = cls.lineage if type(cls) is Class else []
    index = next((i + 1 for i, each in enumerate(lineage) if each is after), len(lineage))
    return _inherited(m, receiver, lineage[index:], name, site)


def as_dict(m: Machine, holder: Holder, fields_only: bool = False) -> Dict:
    """As `vars`. If an outside class may have set attributes too, it is an open copy."""
    cls = holder.cls if type(holder) is Obj else None
    is_plain = holder.type_name == NAMESPACE or (cls is not None and not cls.outside_bases)
    if is_plain and not fields_only:
        return Dict(slots=holder.slots, type_name="dict", birth=holder.birth, site=holder.site)
    names = (k for k in holder.slots if k is REST or (type(k) is str and k.isidentifier()))
    copy = m.dictionary({name: holder.slots[name] for name in names}, holder.site)
    if not (is_plain or (fields_only and cls is not None)):
        copy.slots[REST] = Unknown()
    return copy


def set_attribute(m: Machine, target: Value, name: str, value: Value, site: Site) -> None:
    def store(option: Value) -> Value:
        holder = globals_of(m, option) if type(option) is Module else option
        lineage = option.cls.lineage if type(option) is Obj and option.cls is not None else []
        if type(member := class_member(lineage, name)) is Function and member.setter is not None:
            m.call(member.setter, Arguments([option, value]), site)
        elif isinstance(holder, Holder) and not isinstance(holder, Dict | Seq):
            m.store(holder, name, value, site)
        elif type(holder) is Dict and holder.has_attributes:
            set_item(m, holder, Const(name), value, site)
        else:
            m.escape(value)
            _add(m, option, How.ATTRIBUTE, name, value)
        return NONE

    m.each(target, site, store)


def get_item(m: Machine, container: Value, key: Value, site: Site) -> Value:
    def item(option: Value) -> Value:
        if isinstance(option, Dict | Seq):
            if type(key) is Choice:
                return m.each(key, site, lambda each: get_item(m, option, each, site))
            if isinstance(option, Dict):
                return dict_item(m, option, key, site)
            return sequence_item(m, option, key)
        if method := own_method(option, "__getitem__"):
            return m.call(method, Arguments([key]), site)
        if type(option) is Const and option.value is None:
            return MISSING
        if (fields := tuple_fields(option)) is not None:
            return sequence_item(m, m.sequence(fields, "tuple"), key)
        return _or_added(
            m, option, How.SUBSCRIPT, key_of(key), lambda: m.outside_item(option, key, site)
        )

    return m.each(container, site, item)


def store_item(m: Machine, container: Value, key: Value, value: Value, site: Site) -> None:
    def store(option: Value) -> Value:
        if type(option) is Dict or type(option) is Seq:
            set_item(m, option, key, value, site)
        elif method := own_method(option, "__setitem__"):
            m.call(method, Arguments([key, value]), site)
        elif option.type_name == "os.environ":
            m.call(api("os.environ.__setitem__"), Arguments([key, value]), site)
        elif type(option) is Unknown:
            change_in_place(m, option, value)
            if type(fixed(key)) is str:
                _add(m, option, How.SUBSCRIPT, fixed(key), value)
        elif type(option) is Obj and key_of(key) is not REST:
            m.store(option, str(fixed(key)), value, site)
        return NONE

    m.each(container, site, store)


def change_in_place(m: Machine, target: Unknown, value: Value) -> None:
    """Part of a tensor or array is overwritten, so it differs between ranks if the part does."""
    # An unknown mapping, such as a config, is not rank-dependent for having a rank put in it.
    if target.kind not in (Kind.TENSOR, Kind.ARRAY):
        return
    term, variance = hash((target.term, value.term)), target.variance | m.variance(value)
    condition = m.logic.variance(m.logic.given(m.path, m.run.base))
    if (variance & ~target.variance & MAY_DIFFER) or condition & DIVERGENT:
        m.succeed(target, refilled(target, term, variance), m.path)
    else:
        m.amend(target, term=term, condition=None)
