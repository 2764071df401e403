"""Optimizers that took a model's parameters before sharding replaced them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.ranks import with_several_workers
from raylint.analysis.trace.devices import MOVES
from raylint.analysis.trace.logic import FALSE, Formula
from raylint.analysis.trace.networks import is_module, submodules, wrapper_option
from raylint.analysis.trace.provenance import history, inputs_of, reachable
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Read
from raylint.analysis.trace.values import (
    NO,
    Dict,
    Obj,
    Seq,
    Unknown,
    Value,
    default_of,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge import training as known
from raylint.knowledge.libraries.ray import PREPARE_MODEL
from raylint.knowledge.libraries.torch import FSDP_CLASS, FULLY_SHARD

_PREPARE_OPTIMIZER = "ray.train.torch.prepare_optimizer"
_LAZY = ("builtins.filter", "builtins.iter", "itertools.chain")


class StaleOptimizer(NamedTuple):
    optimizer: Call
    sharding: Call


def stale_optimizers(run: Run) -> Iterator[StaleOptimizer]:
    shardings = run.calls(PREPARE_MODEL, FSDP_CLASS, FULLY_SHARD)
    replacing = [(call, path) for call in shardings if (path := _when_replacing(run, call))]
    optimizers = [call for call in run.calls() if _builds_an_optimizer(call)] if replacing else []
    for optimizer in optimizers:
        with run.at(optimizer):
            takings = list(_takings(optimizer))
        for sharding, path in replacing:
            path = run.logic.both(path, optimizer.path)
            is_stale = any(
                time < sharding.time and _overlap(run, model, sharding) for time, model in takings
            )
            if is_stale and _is_used_after(run, optimizer, sharding, path):
                yield StaleOptimizer(optimizer, sharding)
                break


def _when_replacing(run: Run, call: Call) -> Formula:
    if call.name == FULLY_SHARD:
        return call.path if is_none(call.args.get("ignored_params")) else FALSE
    wrapper = call.result
    if type(wrapper) is not Obj or wrapper.made_by is not call:
        return FALSE
    with run.at(call):
        keeps = default_of(wrapper_option(wrapper, "use_orig_params") or NO)
        ignored = [wrapper_option(wrapper, f"ignored_{each}") for each in ("modules", "states")]
    if keeps is None or keeps.value or not all(map(is_none, ignored)):
        return FALSE
    if call.name == FSDP_CLASS:
        return call.path
    given = call.args.get("parallel_strategy", 2)
    strategies = cases_of(run, given, with_several_workers(run, call))
    return run.logic.any_of(path for path, each in strategies if fixed(default_of(each)) == "fsdp")


def _builds_an_optimizer(call: Call) -> bool:
    name = call.name.lower()
    is_new = call.receiver is None or call.method == "__init__"
    return is_new and "schedul" not in name and any(w in name for w in known.OPTIMIZER_WORDS)


def _takings(optimizer: Call) -> Iterator[tuple[int, Value]]:
    """Each module whose parameters it holds, with the time at which they were read."""
    given = optimizer.args.get("params", 0)
    unread = set(reachable(options_of(given), _lazy_inputs))
    for value in reachable(options_of(given), _parameters_in):
        call = value.made_by
        if call is not None and call.method in known.PARAMETER_GETTERS and call.receiver:
            # A generator that a variable holds reads nothing until something consumes it.
            is_late = value in unread or _is_kept_in_a_variable(call)
            yield (optimizer.time if is_late else call.time), call.receiver


def _parameters_in(value: Value) -> Sequence[Value]:
    if type(value) is Dict and "params" in value.slots:
        return [value.slots["params"]]
    if type(value) is Obj and value.made_by is not None and value.made_by.name in _LAZY:
        return value.made_by.args.values
    return inputs_of(value)


def _is_kept_in_a_variable(call: Call) -> bool:
    return isinstance(call.site.file.parent(call.site.node), cst.Assign | cst.AnnAssign)


def _lazy_inputs(value: Value) -> Sequence[Value]:
    if value.made_by is not None:
        return value.made_by.args.values if value.made_by.name in _LAZY else ()
    if type(value) is Seq and value.type_name == "generator":
        return [part for item in value.slots.values() for part in history(item)]
    return () if type(value) is Unknown else inputs_of(value)


def _overlap(run: Run, model: Value, sharding: Call) -> bool:
    """Whether the module, or a part of it that is trained, is among what is sharded."""
    with run.at(sharding):
        given = options_of(sharding.args.first)
        wholes = [each for value in given for each in _modules_behind(value)]
        if any(each in submodules(whole) for whole in given for each in options_of(model)):
            return True
        if _unmoved(model) in map(_unmoved, given):
            return True
        frozen = [c.receiver for c in run.calls() if c.method == "requires_grad_"]
        return any(each in submodules(model) and each not in frozen for each in wholes)


def _unmoved(model: Value) -> Value:
    """A model that is not known is still the same one after `to()`."""
    call = model.made_by
    is_moved = call is not None and call.method in MOVES
    return _unmoved(call.receiver) if is_moved and call and call.receiver else model


def _modules_behind(value: Value) -> Iterator[Value]:
    """A layer that is not known, such as an item of `model.layers`, stands for its owner."""

    def owners(part: Value) -> Sequence[Value]:
        return () if is_module(part) else inputs_of(part)

    return filter(is_module, reachable([value], owners))


def _is_used_after(run: Run, building: Call, sharding: Call, path: Formula) -> bool:
    optimizer = building.receiver or building.result
    later = [step for step in run.steps if step.time > max(sharding.time, building.time)]
    for step in later:
        if not run.logic.possible(step.path, path):
            continue
        if type(step) is Read and step.receiver is optimizer and _refills(step):
            return False
        if type(step) is Call and step.method == "step":
            maker = step.receiver.made_by if step.receiver is not None else None
            wrapped = maker.args.first if maker and maker.name == _PREPARE_OPTIMIZER else None
            stepped = (step.receiver, step.args.first, wrapped)
            if any(optimizer is e for each in stepped for _, e in cases_of(run, each, path)):
                return True
    return False


def _refills(read: Read) -> bool:
    """The groups are mostly asked only for their learning rate."""
    if read.name != "param_groups":
        return read.name == "add_param_group"
    file, node = read.site
    statement = next(each for each in file.ancestors(node) if isinstance(each, cst.BaseStatement))
    return re.search(r"""["']params["']|\.clear\(""", file.source_of(statement)) is not None
