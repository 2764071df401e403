"""Sends each outside call, attribute and subscript to its model, or treats it as unknown."""

from __future__ import annotations

import re

import libcst as cst

from raylint.analysis import libraries
from raylint.analysis.libraries.python.paths import text_attribute, text_method
from raylint.analysis.libraries.ray.imported import note_call_on_import
from raylint.analysis.libraries.torch.networks import module_attribute, module_call
from raylint.analysis.libraries.torch.tensors import tensor_attribute, tensor_call
from raylint.analysis.machine.modules import api
from raylint.analysis.machine.state import Machine
from raylint.analysis.machine.unseen import add_reach
from raylint.analysis.outside.hooks import run_callbacks
from raylint.analysis.outside.registry import ATTRIBUTES, CALLS, DECORATORS, PACKAGES
from raylint.analysis.outside.results import new_object, opaque_result, pure_result
from raylint.analysis.outside.sync import equalise, exchange, note_sync, shared_result
from raylint.analysis.trace.gaps import Gap, Unseen, Why
from raylint.analysis.trace.logic import RANDOM
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Arguments, Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    NONE,
    Api,
    Class,
    Const,
    Dict,
    Function,
    Kind,
    Obj,
    Partial,
    Unknown,
    Value,
    fixed,
    kind_of,
    options_of,
)
from raylint.knowledge.known import KNOWN, RANDOM_PREFIXES, READERS, SYNC_WORDS, is_pure
from raylint.source.parsing import Site
from raylint.source.tree import walk

libraries.register_all()

_COLLECTIVE = re.compile(
    "all_?reduce|all_?gather|broadcast|bcast|^sync(?:$|_)|^recv", re.IGNORECASE
)


def call_outside(m: Machine, call: Call) -> Value:
    callee = call.callee
    if type(callee) is Api:
        call.name = callee.type_name
    elif type(callee) is Unknown and callee.how is How.ATTRIBUTE:
        call.name, call.receiver, call.method = callee.type_name, callee.inputs[0], callee.name
    elif type(callee) is Obj:
        call.name = callee.type_name and f"{callee.type_name}.__call__"
        call.receiver, call.method = callee, "__call__"
    note_sync(m, call)
    if call.name in KNOWN.seeders:
        m.store(m.group, Slot.SEED, call.args.get("seed", 0) or NONE)
    note_call_on_import(m, call)
    model = CALLS.get(call.name) or PACKAGES.get(call.name.partition(".")[0])
    return (
        (model and model(m, call))
        or _by_record(m, call)
        or module_call(m, call)
        or text_method(m, call)
        or tensor_call(m, call)
        or _without_model(m, call)
    )


def _by_record(m: Machine, call: Call) -> Value | None:
    if call.name in KNOWN.gives_first_argument:
        return call.args.first
    if call.name in KNOWN.equalising_calls:
        equalise(m, call, call.args.first)
    return shared_result(m, call) if call.name in KNOWN.shared_results else None


def _without_model(m: Machine, call: Call) -> Value:
    name, package = call.name, call.name.partition(".")[0]
    is_inherited = type(call.receiver) is Obj and call.receiver.cls is not None
    hand_over = m.lend if call.is_nameless else m.escape
    for value in call.args.values:
        is_read = package in READERS or (name in KNOWN.leaving_dicts_alone and type(value) is Dict)
        if not is_read or (is_inherited and call.method != "__init__"):
            hand_over(value)
        if m.run.side is not Side.DRIVER:
            _note_callback(m, call, value)
    run_callbacks(m, call)
    if m.run.side is Side.WORKER and _may_be_a_collective(call):
        for value in call.args.positional:
            exchange(m, value)
    if type(call.callee) is Api and name.rpartition(".")[2][:1].isupper():
        result: Value = new_object(m, call)
    elif is_pure(name) or _is_a_criterion(call):
        result = pure_result(m, call)
    else:
        result = opaque_result(m, call)
    if m.run.side is Side.WORKER and name.startswith(RANDOM_PREFIXES):
        result.variance |= RANDOM
    return result


def _is_a_criterion(call: Call) -> bool:
    """Whatever is given a model's output and a target computes something of this rank's batch."""
    first = call.args.first
    is_output = type(first) is Unknown and first.how is How.FORWARD
    return is_output and len(call.args.values) > 1 and not call.name and not call.method


def _may_be_a_collective(call: Call) -> bool:
    """One that raylint has no model of may still leave the ranks with one value."""
    last = call.method or call.name.rpartition(".")[2]
    return not is_pure(call.name) and _COLLECTIVE.search(last) is not None


def _note_callback(m: Machine, call: Call, value: Value) -> None:
    for option in options_of(value):
        function = option.callee if type(option) is Partial else option
        if type(function) is not Function:
            continue
        if type(function.node) is cst.Lambda and cst.Call not in map(type, walk(function.node)):
            continue
        reach = Unseen()
        add_reach(m, reach, [option] if m.is_recording else [])
        why = Why.OUTSIDE if reach.words.isdisjoint(SYNC_WORDS) else Why.HANDED_OVER
        if why is Why.HANDED_OVER:
            add_reach(m, m.run.unseen, [option])
        m.lose_track(Gap(call.site, why, f"{function.name} is handed to code that may call it"))
        if m.run.job is not None and not m.run.job.has_several_workers:
            m.mark_reached(function)


def outside_attribute(m: Machine, value: Value, name: str, site: Site) -> Value:
    if type(value) is Api:
        model = ATTRIBUTES.get(f"{value.type_name}.{name}")
        return (model and model(m, value)) or api(f"{value.written}.{name}")
    owner = value.type_name or ("str" if kind_of(value) is Kind.TEXT else "")
    if type(value) is Class:
        base = next((each for each in value.outside_bases if each), "")
        inherited = ATTRIBUTES.get(f"{base}.{name}")
        return (inherited and inherited(m, value)) or (api(f"{base}.{name}") if base else Unknown())
    full_name = owner and f"{owner}.{name}"
    if full_name in KNOWN.sync_attributes:
        m.sync(full_name, name, site)
    if type_name := KNOWN.attribute_types.get(full_name):
        return Obj(type_name=type_name, term=hash((value.term, name)))
    model = ATTRIBUTES.get(full_name)
    known = (
        (model and model(m, value))
        or module_attribute(m, value, name, site)
        or text_attribute(m, value, name)
        or tensor_attribute(m, value, name)
    )
    if known:
        return known
    attribute = m.derive(How.ATTRIBUTE, [value], name=name)
    attribute.type_name, attribute.site = full_name, site
    return attribute


def outside_item(m: Machine, value: Value, key: Value, site: Site) -> Value:
    if type(value) is Api and value.type_name == "os.environ":
        return m.call(api("os.environ.__getitem__"), Arguments([key]), site)
    if type(value) is Api and value.type_name == "sys.argv":
        return m.modules.commands.word(fixed(key)) or m.derive(How.SUBSCRIPT, [value, key])
    if isinstance(value, Api | Class):
        return value  # A generic alias, such as list[int].
    item = m.derive(How.SUBSCRIPT, [value, key])
    item.site = site
    if type(value) is Unknown:
        item.device = value.device
        if value.kind is Kind.TENSOR:
            m.share_memory(value, item)
        item.kind = value.kind if value.kind in (Kind.TENSOR, Kind.TEXT) else Kind.ANY
        if value.is_from(How.PROPERTY, "shape", "size") and type(key) is Const:
            item.kind = Kind.NUMBER
        if (
            value.kind is Kind.TENSOR
            and type(key) is Unknown
            and key.how in (How.SLICE, How.INDICES)
        ):
            is_sliced = key.how is How.SLICE or any(
                type(k) is Unknown and k.how is How.SLICE for k in key.inputs
            )
            item.is_scalar = False if is_sliced else None
    return item


def outside_decorator(name: str, args: Arguments, definition: Value) -> Value:
    model = DECORATORS.get(name)
    return model(definition, args) if model is not None else definition
