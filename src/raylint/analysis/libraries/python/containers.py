"""The constructors and methods of dicts, lists and sets."""

from __future__ import annotations

from raylint.analysis.machine.containers import (
    add_to_rest,
    any_item,
    append,
    copy_of,
    dict_item,
    extend,
    key_of,
    key_value,
    merge_into,
    set_item,
    unknown_entry,
)
from raylint.analysis.machine.loops import for_each
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.registry import models
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    MISSING,
    NONE,
    REST,
    Const,
    Dict,
    Seq,
    Unknown,
    Value,
    exact_items,
)
from raylint.knowledge.library import under


@models("builtins.dict", "collections.OrderedDict")
def _dict(m: Machine, call: Call) -> Value:
    result = m.dictionary({}, call.site)
    result.made_by = call
    _update(m, result, call)
    return result


@models("collections.defaultdict", "collections.Counter")
def _default_dict(m: Machine, call: Call) -> Value:
    result = m.dictionary({REST: Unknown()}, call.site)
    result.made_by = call
    return result


def _update(m: Machine, target: Dict, call: Call) -> None:
    for source in call.args.positional:
        pairs = [exact_items(item) for item in exact_items(source) or ()]
        if pairs and all(pair is not None and len(pair) == 2 for pair in pairs):
            for key, value in filter(None, pairs):
                set_item(m, target, key, value, call.site)
        else:
            merge_into(m, target, source, call.site)
    if call.args.more_keywords is not None:
        merge_into(m, target, call.args.more_keywords, call.site)
    for name, value in call.args.keywords.items():
        set_item(m, target, Const(name), value, call.argument_site(name) or call.site)


@models(under("dict", "get pop setdefault"))
def _get(m: Machine, call: Call) -> Value | None:
    dictionary, key = call.receiver, call.args.first
    if type(dictionary) is not Dict or key is None:
        return None
    fallback = call.args.get("default", 1) or NONE

    def get(key: Value) -> Value:
        slot = key_of(key)
        if slot is REST:
            found = m.one_of([dict_item(m, dictionary, key, call.site), fallback])
            if call.method == "setdefault":
                add_to_rest(m, dictionary, fallback, call.site)
            return found
        found = m.present(dictionary.slots.get(slot, MISSING), lambda: absent(key))
        if call.method != "get":
            m.store(dictionary, slot, MISSING if call.method == "pop" else found, call.site)
        return found

    def absent(key: Value) -> Value:
        if dictionary.is_fully_known:
            return fallback
        entry = unknown_entry(m, dictionary, key)
        if type(entry) is Unknown and type(fallback) is Const:
            entry.default = fallback
            entry.how = How.SETTING if dictionary.is_known_by_default else entry.how
        return entry

    return m.each(key, call.site, get)


@models("dict.update")
def _dict_update(m: Machine, call: Call) -> Value:
    if type(call.receiver) is Dict:
        _update(m, call.receiver, call)
    return NONE


@models(under("dict", "items keys values"))
def _view(m: Machine, call: Call) -> Value | None:
    if type(call.receiver) is not Dict:
        return None
    view = m.sequence((), "list", call.site)
    for index, (key, item) in enumerate(call.receiver.slots.items()):
        if item is not MISSING:
            pair = (key_value(key), m.present(item))
            shown = (
                m.sequence(pair, "tuple")
                if call.method == "items"
                else pair[call.method == "values"]
            )
            view.slots[REST if key is REST else index] = m.select(m.absence(item), MISSING, shown)
    return view


@models("dict.copy", "list.copy", "set.copy")
def _copy(m: Machine, call: Call) -> Value | None:
    return call.receiver and copy_of(m, call.receiver)


@models(under("builtins", "list tuple set frozenset sorted reversed"), "collections.deque")
def _sequence(m: Machine, call: Call) -> Value:
    name = call.name.rpartition(".")[2]
    kind = {"tuple": "tuple", "frozenset": "tuple", "set": "set"}.get(name, "list")
    result = m.sequence((), kind, call.site)
    result.made_by = call
    if not call.args.positional:
        return result
    source = call.args.positional[0]
    if name in ("list", "tuple"):
        for_each(m, source, call.site, call.site, lambda item: append(m, result, item, None))
    else:
        result.slots[REST] = m.element(source, call.site)
    return result


@models("list.append", "list.appendleft", "set.add", "list.insert")
def _append(m: Machine, call: Call) -> Value:
    if type(call.receiver) is Seq and call.args.positional:
        if call.method != "append":
            _forget_order(m, call.receiver, call)
        append(m, call.receiver, call.args.positional[-1], call.site)
    return NONE


@models("list.extend", "set.update")
def _extend(m: Machine, call: Call) -> Value:
    if type(call.receiver) is Seq and call.args.positional:
        extend(m, call.receiver, call.args.positional[0], call.site)
    return NONE


@models(under("list", "pop popleft remove sort reverse"), under("set", "pop remove discard"))
def _rearrange(m: Machine, call: Call) -> Value | None:
    if type(call.receiver) is not Seq:
        return None
    items = exact_items(call.receiver)
    if items and call.name == "list.pop" and not call.args.values and not m.context.loops:
        m.store(call.receiver, len(items) - 1, MISSING, call.site)
        return m.narrow(items[-1])
    _forget_order(m, call.receiver, call)
    return m.present(any_item(m, call.receiver)) if call.method.startswith("pop") else NONE


def _forget_order(m: Machine, sequence: Seq, call: Call) -> None:
    sequence.stated = ()
    if sequence.slots and REST not in sequence.slots:
        m.store(sequence, REST, any_item(m, sequence))


@models("dict.clear", "list.clear", "set.clear")
def _clear(m: Machine, call: Call) -> Value:
    if isinstance(call.receiver, Dict | Seq):
        for key in list(call.receiver.slots):
            m.store(call.receiver, key, MISSING, call.site)
    return NONE


@models("dict.popitem")
def _shrink(m: Machine, call: Call) -> Value:
    """Which entry goes is not worked out, so none is evidence any more."""
    if type(call.receiver) is Dict:
        _clear(m, call)
        merge_into(m, call.receiver, Unknown(), call.site)
    return Unknown()
