"""Works out what code that is not followed can get at, so that only that is in doubt."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence

import libcst as cst

from raylint.analysis.machine.state import Machine
from raylint.analysis.syntax.lexical import source_module
from raylint.analysis.syntax.scopes import outline_of
from raylint.analysis.trace.gaps import Gap, Unseen
from raylint.analysis.trace.logic import LOCAL, RANK_TRACE
from raylint.analysis.trace.members import home_of
from raylint.analysis.trace.provenance import held_by
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    Api,
    Class,
    Const,
    Dict,
    Function,
    Imported,
    Module,
    Obj,
    Seq,
    Unknown,
    Value,
)
from raylint.knowledge.known import WELL_KNOWN
from raylint.source.tree import dotted_name

_CALLED_UNNAMED = re.compile(r"__\w+__|forward")


def skip(m: Machine, call: Call, gap: Gap) -> Value:
    """Stands for a call of the project's own code that is not followed."""
    m.lose_track(gap)
    given = [call.callee, *call.args.values]
    for value in given[1:]:
        m.escape(value)
    if gap.is_given_up:
        for value in add_reach(m, m.run.unseen, given):
            if isinstance(value, Dict | Seq | Obj):
                m.escape(value)
    result = m.derive(How.CALL, given)
    result.variance = result.variance & RANK_TRACE | LOCAL
    return result


def add_reach(m: Machine, unseen: Unseen, starts: Iterable[Value]) -> list[Value]:
    """Adds all that the values lead to, without running or reading anything. Gives what is new."""
    found: list[Value] = []
    pending = [each for each in starts if each not in unseen.values]
    while pending:
        words, owners = set[str](), len(unseen.owners)
        while pending:
            value = pending.pop()
            if value not in unseen.values and type(value) not in (Const, Unknown):
                unseen.values.add(value)
                found.append(value)
                pending += _leads_to(m, unseen, words, value)
        new_words = words - unseen.words
        unseen.words |= new_words
        for owner in unseen.owners[:owners] if new_words else ():
            pending += (owner.slots[name] for name in sorted(new_words & owner.slots.keys()))
        pending += (
            member
            for owner in unseen.owners[owners:]
            for name, member in owner.slots.items()
            if name in unseen.words or (type(owner) is Class and _is_implicit(name))
        )
    return found


def _is_implicit(name: Hashable) -> bool:
    return type(name) is str and _CALLED_UNNAMED.fullmatch(name) is not None


def _leads_to(m: Machine, unseen: Unseen, words: set[str], value: Value) -> Sequence[Value]:
    if type(value) is Function:
        return _used_by(m, unseen, words, value)
    if type(value) is Class:
        unseen.owners.append(value)
        return value.bases
    if type(value) is Imported:
        words.add(value.name)
        return [value.module]
    if type(value) is Module and value.location.path is not None:
        scope = m.modules.scopes.get(value.location.path)
        unseen.owners += [scope] if scope is not None else []
        unseen.is_open |= scope is None
    elif type(value) is Api:
        words.update(value.written.split("."))
    elif type(value) is Obj and value.cls is not None:
        return [value.cls, *held_by(value)]
    return held_by(value)


def _used_by(m: Machine, unseen: Unseen, words: set[str], function: Function) -> list[Value]:
    if function.node not in m.outlines:
        m.outlines[function.node] = outline_of(function.node)
    outline = m.outlines[function.node]
    words |= outline.words
    unseen.is_open |= any(map(_may_be_the_projects, outline.imports))
    homes = ((name, home_of(function.scope, name)) for name in sorted(outline.free))
    return [*function.defaults.values(), *(home.slots[name] for name, home in homes if home)]


def _may_be_the_projects(statement: cst.Import | cst.ImportFrom) -> bool:
    if isinstance(statement, cst.ImportFrom):
        modules = [source_module(statement)]
    else:
        modules = [dotted_name(alias.name) or "" for alias in statement.names]
    return any(module.partition(".")[0] not in WELL_KNOWN for module in modules)
