"""What workers write to their copies of the driver's variables, and the driver then reads."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.order import steps_after
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call, Load, Step, Write
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import (
    MISSING,
    REST,
    Device,
    Dict,
    Function,
    Holder,
    Seq,
    Unknown,
    Value,
    fixed,
    identity,
    made_by,
    options_of,
)
from raylint.source.parsing import Site

_ADDING = frozenset({"append", "appendleft", "extend", "insert", "add", "update", "setdefault"})


class LostWrite(NamedTuple):
    write: Write
    read: Site


class Access(NamedTuple):
    """One link of an expression such as `self.history["loss"]`."""

    site: Site
    holder: Value
    key: Hashable
    value: Value | None
    """None where the link is assigned to."""


def lost_writes(driver: Run, job: Job) -> Iterator[LostWrite]:
    writes = list(_writes(job.run)) if job.run is not None else []
    later = steps_after(driver, job) if writes else []
    chains = [(step, list(accesses_of(step))) for step in later if type(step) is Load]
    accesses = [access for _, chain in chains for access in chain]
    for write in writes:
        # The worker's config is a copy, which the driver is taken to look in only by key.
        is_config = write.holder is job.config
        holder = job.argument("train_loop_config") if is_config else write.holder
        if not isinstance(holder, Holder) or _is_refilled(later, accesses, holder, write.key):
            continue
        for load, chain in chains:
            # A function that fills a cache on first use does so on the driver too.
            if _is_same_function(load, write) or not driver.logic.possible(load.path, write.path):
                continue
            with driver.at(load):
                read = _slot_read(chain, holder, write)
                read = read or (None if is_config else _whole_read(load, chain, holder))
            if read is not None:
                yield LostWrite(write, read)
                break


def _writes(run: Run) -> Iterator[Write]:
    """The first write at each place, less those that only set a worker up."""
    seen: set[tuple[Site, Holder]] = set()
    for step in run.steps:
        write = step if type(step) is Write else _through_default(run, step)
        if write is None or (write.site, write.holder) in seen:
            continue
        is_internal = type(write.key) is Slot and write.key is not REST
        is_removal = write.new is MISSING
        if not (is_internal or is_removal or Device in map(type, options_of(write.new))):
            seen.add((write.site, write.holder))
            yield write


def _through_default(run: Run, step: Step) -> Write | None:
    """`history["loss"].append(x)` on a `defaultdict`, whose entries are not followed."""
    if type(step) is not Call or step.method not in _ADDING or type(step.receiver) is not Unknown:
        return None
    entry = getattr(getattr(step.site.node, "func", None), "value", None)
    holder = step.frame.values.get(entry.value) if isinstance(entry, cst.Subscript) else None
    if type(holder) is not Dict or not made_by(holder, "collections.defaultdict"):
        return None
    old = holder.slots[REST]
    write = Write(step.site, step.path, step.context, holder, REST, old, step.receiver)
    return write if holder.serial < run.serial else None


def accesses_of(load: Load) -> Iterator[Access]:
    site, values = load.site, load.frame.values
    access = Access(site, load.scope, load.name, load.value)
    yield access
    while access.value is not None:
        parent = site.file.parent(access.site.node)
        if isinstance(parent, cst.Attribute):
            key: Hashable = parent.attr.value
            call = site.file.parent(parent)
            if (
                key == "get"
                and type(access.value) is Dict
                and isinstance(call, cst.Call)
                and call.args
            ):
                parent, key = call, fixed(values.get(call.args[0].value), REST)
        elif isinstance(parent, cst.Subscript):
            index = parent.slice[0].slice
            key = fixed(values.get(index.value), REST) if isinstance(index, cst.Index) else REST
        else:
            return
        access = Access(site.at(parent), access.value, key, values.get(parent))
        yield access


def _is_same_function(load: Load, write: Write) -> bool:
    reader, writer = load.frame.function, write.frame.function
    return reader is not None and writer is not None and reader.node is writer.node


def _is_refilled(later: list[Step], accesses: list[Access], holder: Value, key: Hashable) -> bool:
    """Whether the driver puts something there itself after the job."""
    if not isinstance(holder, Dict | Seq):
        return False
    if any(each.value is None and _is_of(each, holder, key) for each in accesses):
        return True
    return any(type(s) is Call and s.receiver is holder and s.method in _ADDING for s in later)


def _is_of(access: Access, holder: Value, key: Hashable) -> bool:
    if holder not in options_of(access.holder):
        return False
    if isinstance(holder, Dict | Seq):
        is_item = not isinstance(access.site.node, cst.Attribute)
        return is_item and (type(holder) is Seq or access.key == key or REST in (access.key, key))
    return access.key == key


def _slot_read(chain: list[Access], holder: Holder, write: Write) -> Site | None:
    for access in chain:
        if access.value is None or not _is_of(access, holder, write.key):
            continue
        is_as_left = isinstance(holder, Dict | Seq) or write.key not in holder.slots
        # In a loop, what a write replaces is made of what the driver left and of earlier writes.
        earlier = set(map(identity, history(write.old)))
        if is_as_left or earlier.issuperset(map(identity, options_of(access.value))):
            return access.site
    return None


def _whole_read(load: Load, chain: list[Access], holder: Value) -> Site | None:
    """A use of a list or dict as a whole, or of a container that it is in."""
    last = chain[-1]
    if not isinstance(holder, Dict | Seq) or last.value is None:
        return None
    if isinstance(last.site.node, cst.Attribute) and isinstance(last.holder, Dict | Seq):
        is_read = last.key in ("items", "values", "keys", "copy", "pop", "count", "index")
        used: Value | None = last.holder if is_read else None
    else:
        used = None if _is_handed_on(load, last.site) else last.value
    containers = (each for each in options_of(used) if isinstance(each, Dict | Seq))
    return last.site if any(holder in history(each) for each in containers) else None


def _is_handed_on(load: Load, site: Site) -> bool:
    """To another name, a project's function or Ray. Any read that follows is a step of its own."""
    parent = site.file.parent(site.node)
    if isinstance(parent, cst.Element | cst.DictElement) and (display := site.file.parent(parent)):
        return _is_handed_on(load, site.at(display))
    if isinstance(parent, cst.Assign | cst.AnnAssign):
        return True
    call = site.file.parent(parent) if isinstance(parent, cst.Arg) else None
    callee = load.frame.values.get(call.func) if isinstance(call, cst.Call) else None
    if callee is None:
        return False
    return type(callee) is Function or callee.type_name.startswith(("ray.", "functools.partial"))
