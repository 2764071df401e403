"""What cloudpickle sends to the workers along with a train function and its config."""

from __future__ import annotations

from collections.abc import Iterator

from raylint.analysis.machine.names import resolved, variable
from raylint.analysis.machine.state import Machine
from raylint.analysis.syntax.scopes import free_names
from raylint.analysis.trace.members import has_custom_pickling, home_of
from raylint.analysis.trace.runs import Capture, Job
from raylint.analysis.trace.values import (
    Choice,
    Class,
    Const,
    Dict,
    Function,
    Obj,
    Partial,
    Scope,
    Seq,
    Value,
    options_of,
)
from raylint.knowledge.known import KNOWN
from raylint.source.parsing import Site

_HOLDING = tuple(KNOWN.holding_prefixes)


def captures_of(m: Machine, job: Job) -> list[Capture]:
    """Each value once, by the shortest way that it crosses."""
    pending = [
        Capture(value, route, name, None, ())
        for value, route, name in ((job.function, "captured", ""), (job.config, "config", "config"))
        if value is not None and value not in m.jobs
    ]
    found: dict[Value, Capture] = {}
    for capture in pending:
        value = m.narrow(capture.value)
        if type(value) is Choice:
            pending += (capture._replace(value=option) for option in options_of(value))
        elif value not in found and type(value) is not Const:
            found[value] = capture._replace(value=value)
            holders = (*capture.holders, value)
            for part, name, use in _parts(m, value, capture.name):
                is_argument = type(value) is Partial and part is not value.callee
                route = "arguments" if is_argument and value.made_by else capture.route
                pending.append(Capture(part, route, name, use or capture.use, holders))
    return list(found.values())


def _is_sent_by_value(m: Machine, scope: Scope) -> bool:
    """Otherwise only its name is sent, and the worker imports its module afresh."""
    return scope.parent is not None or (scope is m.modules.main and m.is_script)


def _parts(m: Machine, value: Value, name: str) -> Iterator[tuple[Value, str, Site | None]]:
    if type(value) is Function:
        if value.name == "<lambda>" or _is_sent_by_value(m, value.scope):
            for parameter, default in value.defaults.items():
                yield resolved(m, default), parameter, None
            for use in free_names(value.node):
                if (home := home_of(value.scope, use.value)) is not None:
                    yield variable(m, home, use.value), use.value, Site(value.scope.file, use)
    elif type(value) is Class:
        if _is_sent_by_value(m, value.scope):
            for member, item in value.slots.items():
                yield item, f"{value.node.name.value}.{member}", None
            for base in value.bases:
                yield base, name, None
    elif type(value) is Partial:
        yield value.callee, name, None
        for argument in value.positional:
            yield argument, "self" if value.made_by is None else name, None
        for keyword, argument in value.keywords.items():
            yield argument, keyword, None
    elif type(value) is Dict or type(value) is Seq:
        for key, item in value.slots.items() if value.type_name != "generator" else ():
            yield item, f'{name}["{key}"]' if type(key) is str else name, None
    elif type(value) is Obj:
        yield from _object_parts(value, name)


def _object_parts(instance: Obj, name: str) -> Iterator[tuple[Value, str, Site | None]]:
    if instance.cls is not None:
        yield instance.cls, name, None
        if has_custom_pickling(instance):
            return
    elif instance.type_name.startswith(_HOLDING) and instance.made_by is not None:
        for argument in instance.made_by.args.values:
            yield argument, name, None
    elif not instance.is_module and instance.type_name != "argparse.Namespace()":
        return
    for key, item in instance.slots.items():
        yield item, f"{name}.{key}" if str(key).isidentifier() else name, None
