"""The config that Tune makes of a search space, for a trial or for a trainer that it tunes."""

from __future__ import annotations

from raylint.analysis.machine.containers import copy_of, merge_into
from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.values import (
    NONE,
    REST,
    Choice,
    Dict,
    Obj,
    Unknown,
    Value,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge.libraries.ray import TUNER

_ONLY_STOP_TRIALS = ("ASHA", "AsyncHyperBand", "HyperBand", "MedianStopping", "FIFO")
_DEEPEST = 6


def trial_config(m: Machine, tuning: Job) -> Value:
    space = tuning.config
    config = m.dictionary({}) if space is None or is_none(space) else _sampled(m, space)
    for option in options_of(config) if _may_add_keys(tuning) else ():
        if type(option) is Dict:
            option.slots[REST] = Unknown()
    return config


def tuned_config(m: Machine, job: Job, tuning: Job) -> Value:
    """Train V1 lays the space's `train_loop_config` over the trainer's own, at every depth."""
    space = trial_config(m, tuning)
    is_known = type(space) is Dict and space.is_fully_known and not job.target.v2
    over = space.slots.get("train_loop_config", NONE) if type(space) is Dict else NONE
    return _overlaid(m, job.config or NONE, over if is_known else Unknown(), _DEEPEST)


def may_replace_datasets(tuning: Job) -> bool:
    spaces = (each for each in options_of(tuning.config) if not is_none(each))
    return _may_add_keys(tuning) or any(
        type(each) is not Dict or not each.is_fully_known or "datasets" in each.slots
        for each in spaces
    )


def _overlaid(m: Machine, base: Value, over: Value, depth: int) -> Value:
    merged = m.dictionary({}, base.site or over.site)
    for source in (base, over):
        merge_into(m, merged, source)
    for key, item in over.slots.items() if type(over) is Dict else ():
        below = base.slots.get(key) if type(base) is Dict else base
        if Dict in map(type, options_of(item)) and below is not None and not is_none(below):
            is_plain = depth and type(base) is Dict and type(item) is Dict
            merged.slots[key] = _overlaid(m, below, item, depth - 1) if is_plain else Unknown()
    return merged


def _sampled(m: Machine, space: Value, depth: int = _DEEPEST) -> Value:
    """`{"grid_search": [...]}` stands for one of the list's items."""
    if type(space) is Choice:
        return m.choose((gate, _sampled(m, each, depth)) for gate, each in space.options)
    if type(space) is not Dict:
        return space
    if "grid_search" in space.slots or not depth:
        return Unknown()
    copy = copy_of(m, space)
    for key, item in space.slots.items():
        if type(copy) is Dict and Dict in map(type, options_of(item)):
            copy.slots[key] = _sampled(m, item, depth - 1)
    return copy


def _may_add_keys(tuning: Job) -> bool:
    """A searcher may have a space of its own, and population-based training fills in its keys."""
    if tuning.call is not None and tuning.call.name != TUNER:
        searchers = [tuning.argument("search_alg")]
        schedulers = [tuning.argument("scheduler")]
    else:
        searchers, schedulers = [], []
        for config in options_of(tuning.argument("tune_config")):
            if (call := made_by(config, "ray.tune.TuneConfig")) and type(config) is Obj:
                if call.args.positional:
                    return True
                searchers.append(config.slots.get("search_alg") or call.args.get("search_alg"))
                schedulers.append(config.slots.get("scheduler") or call.args.get("scheduler"))
            elif not is_none(config):
                return True
    return not all(map(is_none, searchers)) or not all(
        is_none(each) or each.type_name.rpartition(".")[2].startswith(_ONLY_STOP_TRIALS)
        for scheduler in schedulers
        for each in options_of(scheduler)
    )
