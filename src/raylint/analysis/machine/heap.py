"""Reads and changes objects. Every change goes through here, and onto the timeline."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import libcst as cst

from raylint.analysis.machine.choices import Choices
from raylint.analysis.trace.logic import FALSE, RANK, Formula
from raylint.analysis.trace.provenance import held_by, reachable
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Write
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import (
    MISSING,
    NAMESPACE,
    REST,
    Choice,
    Const,
    Dict,
    Holder,
    Scope,
    Seq,
    Unknown,
    Value,
    is_other_settings,
)
from raylint.source.parsing import Site

_MOST_VIEWS = 32


class Change(NamedTuple):
    target: Holder | Unknown
    key: Hashable
    old: Any


class Heap(Choices):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.journal: list[Change] = []
        """The present run's changes, so that a loop can see its own, and a worker's be undone."""
        self._noted: dict[tuple[Holder, Hashable], int] = {}
        """For each slot on the timeline: the last step before its latest change."""
        self.memory: dict[Unknown, list[Unknown]] = {}
        """For a tensor that has views, or is one: all that show the same numbers."""

    def load(self, holder: Holder, key: Hashable) -> Value:
        return self.narrow(holder.slots.get(key, MISSING))

    def note_read(self, node: cst.CSTNode, held: Value) -> None:
        """`held` is the slot that the node reads, before it is narrowed to the present path."""
        if type(held) is Choice and any(self.logic.variance(g) & RANK for g, _ in held.options):
            self.frame.rank_bound.add(node)

    def store(self, holder: Holder, key: Hashable, value: Value, site: Site | None = None) -> None:
        if self.path == FALSE:
            return
        old = holder.slots.get(key, MISSING)
        value = self.store_where(self.path, holder, key, value)
        if site is None or not self.is_recording:
            return
        if self.run.side is not Side.DRIVER and holder.serial < self.run.serial:
            self.record(Write(site, self.path, self.context, holder, key, old, value))
        elif self.run.side is Side.DRIVER and holder is not self.frame.scope:
            self.run.changes.append(Write(site, self.path, self.context, holder, key, old, value))

    def store_where(self, path: Formula, holder: Holder, key: Hashable, value: Value) -> Value:
        """Sets a slot under a condition, and gives what it then holds."""
        old = holder.slots.get(key, MISSING)
        if path != holder.birth:
            gate = self.logic.given(path, holder.birth)
            # A variable that is read is taken to be bound, unless that depends on the rank.
            if old is not MISSING or type(holder) is not Scope or self.logic.variance(gate) & RANK:
                value = self.merge(gate, value, old)
        self.journal.append(Change(holder, key, old))
        # What a slot holds between two steps, no rule can see.
        if holder.serial < self.last_recorded != self._noted.get((holder, key)):
            self._noted[holder, key] = self.last_recorded
            self.timeline.note(holder.slots, key, old)
        if value is MISSING and type(holder) is Seq:
            # A list's slots count from 0 with no gaps, so one that is gone leaves no trace.
            holder.slots.pop(key, None)
        else:
            holder.slots[key] = value
        return value

    def overwrite(self, holder: Holder, key: Hashable, value: Value) -> None:
        """Sets a slot on all paths."""
        self.store_where(holder.birth, holder, key, value)

    def share_memory(self, tensor: Unknown, view: Unknown) -> None:
        group = self.memory[view] = self.memory.setdefault(tensor, [tensor])
        if len(group) < _MOST_VIEWS:
            group.append(view)

    def note_entry(self, dictionary: Dict, key: Hashable, site: Site) -> None:
        """Remembers what set an entry."""
        if dictionary.serial < self.last_recorded:
            self.timeline.note(dictionary.entries, key, dictionary.entries.get(key, MISSING))
        dictionary.entries[key] = site

    def amend(self, value: Unknown, **fields: object) -> None:
        """Changes what is known of a value that keeps its identity, on all paths."""
        for name, new in fields.items():
            old = getattr(value, name)
            self.journal.append(Change(value, name, old))
            if value.serial < self.last_recorded:
                self.timeline.note(value, name, old)
            setattr(value, name, new)

    def succeed(self, tensor: Unknown, successor: Unknown, path: Formula) -> None:
        """From now on, under the condition, whatever holds the tensor holds its successor."""
        self.has_successors = True
        if tensor in self.memory:
            self.memory.setdefault(successor, self.memory[tensor])
        tensor.changes = tensor.changes or Holder(serial=tensor.serial)
        self.store_where(path, tensor.changes, Slot.SUCCESSOR, successor)

    def undo(self, older_than: int) -> None:
        """Takes back the run's changes to what is older than a serial number."""
        for target, key, old in reversed(self.journal[:]):
            if target.serial >= older_than:
                continue
            if isinstance(target, Unknown):
                self.amend(target, **{str(key): old})
                continue
            self.timeline.note(target.slots, key, target.slots.get(key, MISSING))
            if old is MISSING:
                target.slots.pop(key, None)
            else:
                target.slots[key] = old

    def sequence(self, items: Iterable[Value], kind: str, site: Site | None = None) -> Seq:
        return Seq(slots=dict(enumerate(items)), type_name=kind, birth=self.path, site=site)

    def many(self, item: Value, kind: str, site: Site | None = None) -> Seq:
        """A sequence of unknown length."""
        return Seq(slots={REST: item}, type_name=kind, birth=self.path, site=site)

    def dictionary(self, slots: dict[Hashable, Value], site: Site | None = None) -> Dict:
        return Dict(slots=slots, type_name="dict", birth=self.path, site=site)

    def escape(self, value: Value) -> None:
        """Notes that code that is not understood may now use, or add to, the value."""
        if type(value) is not Const:
            self.run.given_away.add(value)
            self.lend(value)

    def lend(self, value: Value) -> None:
        """As `escape`, for a call that a rule may judge by what is done with its result."""
        escaped = self.run.escaped
        if value in escaped or type(value) is Const:
            return

        def newly_held(current: Value) -> Iterator[Value]:
            return (v for v in held_by(current) if v not in escaped and type(v) is not Const)

        for current in reachable([value], newly_held):
            escaped.add(current)
            is_growable = current.type_name in ("dict", "list", "set", NAMESPACE)
            if is_growable and isinstance(current, Holder) and _is_closed(current):
                self.overwrite(current, REST, Unknown())


def _is_closed(holder: Holder) -> bool:
    return REST not in holder.slots or is_other_settings(holder.slots[REST])
