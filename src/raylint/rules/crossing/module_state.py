"""What the driver changes in an imported module, which a worker finds as the import leaves it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.members import home_of
from raylint.analysis.trace.provenance import held_by, reachable
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Execution, Write
from raylint.analysis.trace.values import (
    REST,
    Class,
    Const,
    Dict,
    Holder,
    Imported,
    Module,
    Obj,
    Scope,
    Seq,
    Value,
    fixed,
    options_of,
)
from raylint.knowledge.library import words
from raylint.rules.crossing.worker_imports import imported_by, is_sent_by_name
from raylint.source.parsing import Site
from raylint.source.tree import walk

_CHANGING = words("append add extend insert update setdefault clear")
_LOOKING = words("get items keys values copy index count")


class StaleRead(NamedTuple):
    change: Write
    read: Site
    name: str
    """The global, with its module."""


class _Global(NamedTuple):
    scope: Scope
    name: str
    read: Execution


def stale_reads(run: Run, job: Job) -> Iterator[StaleRead]:
    """One for each global."""
    worker = job.run
    if worker is None or not job.surroundings.top_levels:
        return
    firsts: dict[tuple[Holder, Hashable], Write] = {}
    readers, seen = _Readers(worker, job), set()
    for change in (each for each in run.changes if each.time < job.time):
        first = firsts.setdefault((change.holder, change.key), change)
        found = readers.of(change) if _matters(run, job, change, first.old) else None
        if found is None or (found.scope, found.name) in seen:
            continue
        seen.add((found.scope, found.name))
        if not _may_be_repeated(worker, change, found.name) and not _is_made_on_import(job, change):
            module = fixed(found.scope.slots.get("__name__"), "")
            name = found.name if module == "__init__" else f"{module}.{found.name}"
            yield StaleRead(
                change, Site(found.read.context.frame.scope.file, found.read.node), name
            )


class _Readers:
    def __init__(self, worker: Run, job: Job) -> None:
        self._worker, self._job = worker, job

    def of(self, change: Write) -> _Global | None:
        """The worker's first read of what is changed, in the module that it has imported itself."""
        holder = change.holder
        if type(holder) is Scope:
            return next(
                (e for e in self._fresh if e.scope is holder and e.name == change.key), None
            )
        if (owner := self._owners.get(holder)) is None:
            return None
        # The worker may have a copy too, which does hold the change.
        is_sent = not is_sent_by_name(holder) and any(c.value is holder for c in self._job.captures)
        uses = [each.read for each in self._fresh] if is_sent else self._worker.executions
        showing = (
            use
            for use in uses
            if any(_shows(each, holder, change.key) for each in options_of(use.value))
        )
        read = next((use for use in showing if _reads(use, holder, change.key)), None)
        return read and _Global(*owner, read)

    @cached_property
    def _fresh(self) -> list[_Global]:
        return list(_fresh_globals(self._worker, self._job))

    @cached_property
    def _owners(self) -> dict[Value, tuple[Scope, str]]:
        """Each object that the worker reaches through a module's global or class, with its name."""
        roots = {e.read.value: (e.scope, e.name) for e in self._fresh if e.read.value is not None}
        for top_level in imported_by(self._worker):
            classes = (each for each in top_level.scope.slots.values() if type(each) is Class)
            roots |= {each: (each.scope, each.node.name.value) for each in classes}
        return {part: name for root, name in roots.items() for part in reachable([root], _held)}


def _held(value: Value) -> Iterable[Value]:
    return value.slots.values() if type(value) is Class else held_by(value)


def _is_made_on_import(job: Job, change: Write) -> bool:
    """Whether a module makes the very same call at its top level."""
    for step in change.stack():
        if isinstance(step.site.node, cst.Call) and step is not change:
            callee, _, arguments = step.site.source.partition("(")
            text = re.escape(f"{callee.rpartition('.')[2]}({arguments}")
            if job.surroundings.imports_mention(rf"(?m)^(?:[\w.]+\.)?{text}"):
                return True
    return False


def _matters(run: Run, job: Job, change: Write, before: Value) -> bool:
    """Not if it is taken back before the launch, or sets what was there."""
    now = change.holder.slots.get(change.key)
    is_same = now is before or (type(now) is Const and now.term == before.term)
    return now is not None and not is_same and run.logic.possible(change.path, job.path)


def _fresh_globals(worker: Run, job: Job) -> Iterator[_Global]:
    """The reads of a module's globals that no pickle serves."""
    modules = {each.scope.file.path: each.scope for each in imported_by(worker)}
    pickled = {c.value for c in job.captures if not is_sent_by_name(c.value)}
    for each in worker.executions:
        node, frame = each.node, each.context.frame
        if type(node) is cst.Attribute and type(base := frame.values.get(node.value)) is Module:
            if scope := modules.get(base.location.path or ""):
                yield _Global(scope, node.attr.value, each)
        elif type(node) is cst.Name and (home := home_of(frame.scope, node.value)):
            held = home.slots[node.value]
            is_own_import = home.serial > worker.serial and home.parent is not None
            if home is modules.get(home.file.path):
                if frame.function not in pickled:
                    yield _named(modules, home, node.value, each)
            elif type(held) is Imported and is_own_import and held.module.location.path in modules:
                yield _Global(modules[held.module.location.path], held.name, each)


def _named(modules: dict[str, Scope], home: Scope, name: str, read: Execution) -> _Global:
    """A global that is imported from elsewhere goes by the name that it has there."""
    held = home.slots[name]
    if type(held) is Imported and isinstance(read.value, Holder):
        return _Global(modules.get(held.module.location.path or "", home), held.name, read)
    return _Global(home, name, read)


def _shows(value: Value, holder: Holder, key: Hashable) -> bool:
    """An instance shows the attributes of its class that it does not have itself."""
    if type(value) is Obj and value.cls is not None and key not in value.slots:
        return any(cls is holder for cls in value.cls.lineage)
    return value is holder


def _reads(use: Execution, holder: Holder, key: Hashable) -> bool:
    frame = use.context.frame
    file = frame.scope.file
    parent = file.parent(use.node)
    outer = file.parent(parent) if parent is not None else None
    if isinstance(outer, cst.AssignTarget) or isinstance(parent, cst.AssignTarget):
        return False
    if not isinstance(holder, Dict | Seq):
        return isinstance(parent, cst.Attribute) and parent.attr.value == key
    asked: cst.CSTNode | None = None
    if isinstance(parent, cst.Subscript):
        asked = getattr(parent.slice[0].slice, "value", None)
    elif isinstance(parent, cst.Attribute):
        if parent.attr.value == "get" and isinstance(outer, cst.Call) and outer.args:
            asked = outer.args[0].value
        elif parent.attr.value not in _LOOKING:
            return parent.attr.value == key
    elif isinstance(parent, cst.ComparisonTarget) and isinstance(outer, cst.Comparison):
        asked = outer.left
    elif not (isinstance(parent, cst.For | cst.CompFor) or getattr(parent, "star", None)):
        return False
    wanted = frame.values.get(asked) if asked is not None else None
    return type(wanted) is not Const or key is REST or type(holder) is Seq or wanted.value == key


def _may_be_repeated(worker: Run, change: Write, name: str) -> bool:
    """The trace has the driver's values, so it skips a worker's `if X is None: set_up()`."""
    functions = {frame.function for frame in worker.frames if frame.function is not None}
    setters = {step.frame.function for step in change.stack()}
    setting = change.frame.function
    wanted = {name, change.key}
    if not setters.isdisjoint(functions) or name in worker.unseen.words or worker.unseen.is_open:
        return True
    if any(
        type(step) is Write and step.holder is change.holder and step.key in (change.key, REST)
        for step in worker.steps
    ):
        return True
    if setting is not None and any(setting.name in words_in(each.node.body) for each in functions):
        return True
    changed = (
        part for each in functions for node in walk(each.node.body) if (part := _changed(node))
    )
    return any(not wanted.isdisjoint(words_in(part)) for part in changed)


def _changed(node: cst.CSTNode) -> cst.CSTNode | None:
    """What a node changes, unless that is a local variable."""
    if isinstance(node, cst.Global):
        return node
    if isinstance(node, cst.Attribute) and node.attr.value in _CHANGING:
        return node.value
    target = node.target if isinstance(node, cst.AssignTarget | cst.AugAssign) else None
    return target.value if isinstance(target, cst.Subscript | cst.Attribute) else None
