"""A `DictConfig` is a dict whose keys are also attributes. These build and combine them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any

from raylint.analysis.machine.commands import given
from raylint.analysis.machine.containers import may_be_overridden
from raylint.analysis.machine.state import Machine
from raylint.analysis.outside.files import as_value, plain_leaf, read_config, section
from raylint.analysis.trace.defaults import default_option, is_stated, setting, stated_at
from raylint.analysis.trace.gaps import Gap, Why
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    MISSING,
    REST,
    Choice,
    Const,
    Dict,
    Obj,
    Unknown,
    Value,
    default_of,
    fixed,
)
from raylint.errors import UnreadableFile
from raylint.findings import Span
from raylint.source.data import Datum, read_data
from raylint.source.parsing import Site

_MANDATORY = "???"
_REFERENCE = re.compile(r"\$\{([^${}]*)\}")
_VARIABLE = re.compile(r"""(?:oc\.)?env:\s*(\w+)\s*(?:,\s*['"]?([^'"]*)['"]?\s*)?""")
_EXPONENT = re.compile(r"[-+]?\d+(?:\.\d*)?[eE][-+]?\d+")
_DEEPEST = 12
_LONGEST_TEXT = 2000


def leaf(datum: Datum) -> Value:
    value = datum.value
    if type(value) is str and "${" in value:
        template = Const(value, origin=datum.span)
        return Unknown(How.INTERPOLATION, (template,), name=value)
    if value == _MANDATORY:
        return Unknown(name=_MANDATORY)
    if type(value) is str and _EXPONENT.fullmatch(value):
        return stated_at(float(value), datum.span)
    return plain_leaf(datum)


def read_tree(m: Machine, path: str, site: Site) -> Value | None:
    datum = read_config(m, path, "YAML", site)
    return as_value(m, datum, site, leaf) if datum and type(datum.value) is dict else None


def word_value(text: str, span: Span) -> Value:
    """The right side of `key=value` on a command line."""
    if default_of(given(text, span)) is None:
        return Unknown()
    try:
        documents = read_data("", text.encode(errors="replace"), "YAML")
    except UnreadableFile:
        return Unknown()
    if not documents or type(documents[0].value) in (dict, list):
        return Unknown()
    value = leaf(Datum(documents[0].value, span))
    if type(value) is Unknown and value.how is How.SETTING:
        value.how = How.ARGUMENT
    return value


def nested(m: Machine, keys: Sequence[str], value: Value, site: Site) -> Value:
    for key in reversed(keys):
        around = section(m, site, None)
        around.slots[key], around.entries[key] = value, site
        value = around
    return value


def tree_of(m: Machine, value: Value, site: Site, depth: int = _DEEPEST) -> Value:
    """A copy made of plain dicts, also of a dataclass instance, whose constants are defaults."""
    value = default_option(m.logic, value, m.path) if type(value) is Choice else value
    is_record = type(value) is Obj and value.cls is not None and bool(value.cls.record)
    if type(value) is Const and type(value.value) is str and re.search(r"\$\{|\?{3}", value.value):
        return leaf(Datum(value.value, (value.site or site).span))
    if not isinstance(value, Dict | Obj) or not (type(value) is Dict or is_record):
        return setting(value) if type(value) is Const else value
    if not depth:
        return Unknown()
    tree = section(m, value.site or site, value.origin if type(value) is Dict else None)
    for key, item in value.slots.items():
        if item is not MISSING:
            tree.slots[key] = item if key is REST else tree_of(m, item, site, depth - 1)
    tree.entries = dict(value.entries) if type(value) is Dict else {}
    return tree


def merge(m: Machine, target: Dict, source: Value) -> None:
    """Lays one tree over another. Both must be fresh, since they come to share their parts."""
    if type(source) is not Dict or not source.is_known_by_default:
        may_be_overridden(m, target)
    if type(source) is not Dict:
        return
    for key, item in source.slots.items():
        earlier = target.slots.get(key)
        if key is REST or (earlier and type(item) is Unknown and item.name == _MANDATORY):
            continue
        if type(earlier) is Dict and type(item) is Dict:
            merge(m, earlier, item)
            continue
        if type(item) is Dict and earlier is not None and not _is_plain(earlier):
            item.slots[REST] = Unknown()  # It is merged with whatever was there.
        elif type(item) is Dict and earlier is None and not target.is_known_by_default:
            _open(item)
        target.slots[key] = item
    target.entries |= source.entries
    target.origin = target.origin or source.origin


def _is_plain(value: Value) -> bool:
    return is_stated(value) or (type(value) is Unknown and value.name == _MANDATORY)


def _open(tree: Dict) -> None:
    tree.slots[REST] = Unknown()
    for item in tree.slots.values():
        if type(item) is Dict:
            _open(item)


def finished(m: Machine, tree: Value) -> Value:
    """Makes a fresh tree a `DictConfig`, with its interpolations worked out."""
    if type(tree) is Dict:
        _Interpolations(m).finish([tree])
    return tree


class _Interpolations:
    def __init__(self, m: Machine) -> None:
        self._machine = m
        self._seen: set[tuple[Dict, Any]] = set()
        self._unfinished: list[tuple[Dict, Any]] = []

    def finish(self, trail: list[Dict]) -> None:
        """`trail` leads from the root to a section."""
        trail[-1].has_attributes = True
        for key, item in list(trail[-1].slots.items()):
            if type(item) is Dict:
                self.finish([*trail, item])
            else:
                self._entry(trail, key)

    def _entry(self, trail: list[Dict], key: Any) -> Value:
        holder = trail[-1]
        item = holder.slots.get(key) or Unknown()
        is_template = type(item) is Unknown and item.how is How.INTERPOLATION
        if type(item) is Unknown and (holder, key) in self._unfinished:
            self._note_cycle(key, item)
        elif type(item) is Unknown and is_template and (holder, key) not in self._seen:
            self._seen.add((holder, key))
            # Until it is worked out it has no default, which is what a cycle finds.
            holder.slots[key] = Unknown(How.INTERPOLATION, item.inputs[:1], name=item.name)
            if len(self._unfinished) < _DEEPEST:
                self._unfinished.append((holder, key))
                holder.slots[key] = self._filled(trail, item)
                self._unfinished.pop()
        return holder.slots.get(key) or item

    def _note_cycle(self, key: Any, template: Unknown) -> None:
        m, written = self._machine, default_of(template.inputs[0])
        file = os.path.basename(written.origin.path) if written and written.origin else "a config"
        reason = f'"{key}" in {file} was not read (its interpolation leads back to itself)'
        m.note_gap(Gap(m.statement, Why.CONFIG, reason))

    def _filled(self, trail: list[Dict], template: Unknown) -> Unknown:
        pieces = _REFERENCE.split(template.name)
        written = default_of(template.inputs[0])
        parts = [self._referred(trail, name.strip(), written) for name in pieces[1::2]]
        result = Unknown(How.INTERPOLATION, (*template.inputs[:1], *parts), name=template.name)
        if written and all(map(is_stated, parts)) and "${" not in "".join(pieces[::2]):
            values = [fixed(default_of(part)) for part in parts]
            is_whole = pieces[::2] == ["", ""]
            pieces[1::2] = map(str, values)
            text = "".join(pieces)
            if len(text) <= _LONGEST_TEXT:
                result.default = Const(values[0] if is_whole else text, origin=written.origin)
        for part in parts:
            self._machine.interpolations.setdefault(part, []).append(result)
        return result

    def _referred(self, trail: list[Dict], name: str, written: Const | None) -> Value:
        if (variable := _VARIABLE.fullmatch(name)) and written and written.origin:
            command = self._machine.modules.commands.current
            if command and variable[1] in command.environment:
                return given(command.environment[variable[1]], command.span)
            is_known = variable[2] not in (None, "null") and not (command and command.problem)
            return stated_at(variable[2], written.origin) if is_known else Unknown()
        dots = len(name) - len(name.lstrip("."))
        trail = trail[: max(len(trail) - dots + 1, 0)] if dots else trail[:1]
        *sections, last = name[dots:].split(".")
        for key in sections:
            inner = trail[-1].slots.get(key) if trail else None
            trail = [*trail, inner] if type(inner) is Dict else []
        found = self._entry(trail, last) if trail else Unknown()
        return found if type(found) is Unknown else Unknown()
