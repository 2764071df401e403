"""Reads and changes dicts, lists and tuples."""

from __future__ import annotations

from collections.abc import Hashable

from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.defaults import doubted, is_stated
from raylint.analysis.trace.logic import FALSE, PER_PASS
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.steps import MissingKey
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    MISSING,
    REST,
    Choice,
    Const,
    Dict,
    Holder,
    Obj,
    Seq,
    Text,
    Unknown,
    Value,
    default_of,
    exact_items,
    fixed,
    is_other_settings,
    is_own_code,
    may_be_missing,
    options_of,
    overridable,
)
from raylint.source.parsing import Site

_MOST_ITEMS = 64


def key_of(value: Value) -> Hashable:
    """The slot that a subscript names; REST if it is not known which."""
    if type(value) is Const:
        key: Hashable = value.value
        return key
    return value if type(value) is Obj and value.type_name.startswith("enum.") else REST


def key_value(key: Hashable) -> Value:
    return key if isinstance(key, Value) else Unknown() if key is REST else Const(key)


def any_item(m: Machine, container: Holder) -> Value:
    """What any one item of a list, or any one value of a dict, can be."""
    items = [m.narrow(item) for item in container.slots.values()]
    if len(items) > _MOST_ITEMS and not any(map(is_own_code, items)):
        return m.derive(How.SUBSCRIPT, [container])
    return m.one_of(item for item in items if item is not MISSING)


def unknown_entry(m: Machine, dictionary: Dict, key: Value) -> Value:
    """What lies under a key that the dict may have been given by code that is not understood."""
    rest = m.present(dictionary.slots[REST])
    if type(rest) is Unknown and rest.how in (None, How.UNPACKED, How.OTHER_SETTINGS):
        return m.derive(How.SUBSCRIPT, [rest, key])
    return m.one_of([rest, m.derive(How.SUBSCRIPT, [m.derive(How.ENTRIES, [dictionary]), key])])


def dict_item(m: Machine, dictionary: Dict, key: Value, site: Site) -> Value:
    slot = key_of(key)
    if slot is REST:
        _note_missing_default(m, dictionary, key, site)
        # With the key unknown, which constant it gives is unknown, not one case among several.
        item = m.present(any_item(m, dictionary))
        is_plain = all(type(each) in (Const, Unknown) for each in options_of(item))
        return m.derive(How.SUBSCRIPT, [dictionary, key]) if is_plain else item
    m.note_read(site.node, dictionary.slots.get(slot, MISSING))
    item = m.load(dictionary, slot)
    if item is MISSING and dictionary.is_known_by_default:
        m.record(MissingKey(site, m.path, m.context, dictionary, slot, _keys(dictionary)))
    if not dictionary.is_fully_known:
        return m.present(item, lambda: unknown_entry(m, dictionary, key))
    return m.present(item)


def _keys(dictionary: Dict) -> tuple[Hashable, ...]:
    return tuple(each for each in dictionary.slots if each is not REST)


def _note_missing_default(m: Machine, dictionary: Dict, key: Value, site: Site) -> None:
    """For a key that a config file states."""
    stated = default_of(key)
    if stated is None or stated.origin is None or type(stated.value) is not str:
        return
    if stated.value not in dictionary.slots and dictionary.is_known_by_default and is_stated(key):
        keys = _keys(dictionary)
        m.record(MissingKey(site, m.path, m.context, dictionary, stated.value, keys, key))


def sequence_item(m: Machine, sequence: Seq, key: Value) -> Value:
    index, items = fixed(key), exact_items(sequence)
    if items is not None and type(index) is int:
        return m.narrow(items[index]) if -len(items) <= index < len(items) else MISSING
    listed = sequence.default_items if sequence.stated and sequence not in m.run.escaped else ()
    if type(index) is int and -len(listed) <= index < len(listed):
        return listed[index]
    item = m.present(any_item(m, sequence))
    is_plain = all(type(each) in (Const, Unknown) for each in options_of(item))
    if is_plain and (type(item) is not Unknown or key.variance & ~PER_PASS):
        return m.derive(How.SUBSCRIPT, [item, key])
    return item


def set_item(m: Machine, container: Dict | Seq, key: Value, value: Value, site: Site) -> None:
    slot = key_of(key)
    if type(container) is Seq and slot not in container.slots:
        slot = REST
    if slot is REST:
        _may_overwrite(m, container, key)
        add_to_rest(m, container, value, site)
        return
    _forget_interpolations(m, container.slots.get(slot, MISSING))
    m.store(container, slot, value, site)
    if type(container) is Dict:
        m.note_entry(container, slot, site)


def _may_overwrite(m: Machine, container: Holder, key: Value) -> None:
    """An entry that an unknown key may name is no longer evidence of anything."""
    prefix = fixed(key.parts[0], "") if type(key) is Text else ""
    for slot, item in list(container.slots.items()):
        is_plain = all(type(each) in (Const, Unknown) for each in options_of(item))
        if slot is REST or not str(slot).startswith(prefix):
            continue
        if is_plain and not may_be_missing(item):
            m.store(container, slot, Unknown(default=default_of(doubted(item)), site=item.site))
        elif type(item) is Dict and item.origin is not None:
            may_be_overridden(m, item)


def _forget_interpolations(m: Machine, replaced: Value) -> None:
    """They are worked out when a config is made, though OmegaConf does so when they are read."""
    for entry in history(replaced) if m.interpolations and type(replaced) is Dict else [replaced]:
        for dependent in m.interpolations.get(entry, ()):
            if dependent.default is not None:
                m.amend(dependent, default=None)
                _forget_interpolations(m, dependent)


def may_be_overridden(m: Machine, config: Dict) -> None:
    """Something unknown is merged into it, at any depth."""
    for each in [each for each in history(config) if type(each) is Dict]:
        loosen(m, each)
        m.overwrite(each, REST, Unknown())


def add_to_rest(m: Machine, container: Holder, value: Value, site: Site | None) -> None:
    earlier = container.slots.get(REST, MISSING)
    if (
        type(value) is Const
        and type(earlier) is Unknown
        and earlier.how is How.MERGED
        and m.path == container.birth
    ):
        return  # It covers any constant already, which keeps a long table cheap.
    rest = m.one_of([earlier, value])
    options = options_of(rest)
    if len(options) > 1 and all(type(each) in (Const, Unknown) for each in options):
        rest = m.blur(rest)
    m.store(container, REST, rest, site)


def loosen(m: Machine, holder: Holder, by: Value | None = None) -> None:
    """Any of its constants may have been overridden, so each is now only a default."""
    for key, item in list(holder.slots.items()):
        if type(item) is Const and key is not REST:
            m.overwrite(holder, key, overridable(item, by if is_other_settings(by) else None))
        elif not is_other_settings(by) and (less := doubted(item)) is not item:
            m.overwrite(holder, key, less)


def append(m: Machine, sequence: Seq, value: Value, site: Site | None) -> None:
    loops = m.context.loops
    is_repeated = bool(loops) and loops[-1].serial > sequence.serial
    if is_repeated or REST in sequence.slots or len(sequence.slots) >= _MOST_ITEMS:
        add_to_rest(m, sequence, value, site)
    else:
        m.store(sequence, len(sequence.slots), value, site)


def extend(m: Machine, sequence: Seq, more: Value, site: Site) -> None:
    if type(more) is Seq and REST not in more.slots:
        for item in list(more.slots.values()):
            append(m, sequence, item, site)
    else:
        add_to_rest(m, sequence, m.element(more, site), site)


def concatenate(m: Machine, first: Seq, second: Value, site: Site) -> Seq:
    result = Seq(slots=dict(first.slots), type_name=first.type_name, birth=m.path, site=site)
    extend(m, result, second, site)
    return result


def merge_into(m: Machine, target: Dict, source: Value, site: Site | None = None) -> None:
    """As `dict.update`."""
    if type(source) is Choice:

        def merge_option(option: Value) -> Value:
            merge_into(m, target, option, site)
            return option

        m.each(source, site or m.site(m.frame.scope.file.module), merge_option)
    elif type(source) is Dict:
        if not source.is_fully_known:
            loosen(m, target, source.slots[REST])
        if source.origin is not None and not target.slots:
            target.origin = source.origin
        for key, item in list(source.slots.items()):
            if is_other_settings(item) and REST in target.slots:
                continue
            absent = m.absence(item)
            kept = target.slots.get(key, MISSING)
            m.store(target, key, item if absent == FALSE else m.select(absent, kept, item), site)
        for key, entry in list(source.entries.items()):
            m.note_entry(target, key, entry)
    elif type(source) is not Const:
        loosen(m, target)
        rest = Unknown(How.UNPACKED, (source,), term=source.term, variance=source.variance)
        m.store(target, REST, rest, site)


def copy_of(m: Machine, value: Value, deep: bool = False, depth: int = 4) -> Value:
    if type(value) is Choice:
        return m.choose((gate, copy_of(m, each, deep, depth)) for gate, each in value.options)
    if not isinstance(value, Dict | Seq | Obj):
        return value
    copy = type(value)(
        type_name=value.type_name, birth=m.path, site=value.site, made_by=value.made_by
    )
    for key, item in value.slots.items():
        copy.slots[key] = copy_of(m, item, deep, depth - 1) if deep and depth else item
    if type(value) is Dict and type(copy) is Dict:
        copy.entries = dict(value.entries)
        copy.origin, copy.has_attributes = value.origin, value.has_attributes
    if type(value) is Obj and type(copy) is Obj:
        copy.cls, copy.is_module, copy.variance = value.cls, value.is_module, value.variance
    return copy
