"""What a worker asks for and its job does not supply: keys of the config, and dataset shards."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.guards import is_demanded, is_tested, is_unavoidable, tests_around
from raylint.analysis.queries.reports import may_call_unseen
from raylint.analysis.trace.logic import FALSE, TRUE, Formula
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.signatures import required_parameters
from raylint.analysis.trace.steps import Call, Iteration, MissingKey, Read, Report, Step, Sync
from raylint.analysis.trace.values import (
    REST,
    Dict,
    Function,
    Obj,
    Seq,
    Value,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.known import is_pure
from raylint.knowledge.worker_api import SHARD_GETTERS
from raylint.rules.wording import misspelt
from raylint.source.parsing import Site
from raylint.source.tree import walk

_GETTER_WORDS = {name.rpartition(".")[2] for name in SHARD_GETTERS}
_VALIDATION = re.compile(r"(?<![a-z])(?:e?val|valid|validation|evaluation)(?![a-z])")
_LOOKUP_ERRORS = ("KeyError", "LookupError")
_ATTRIBUTE_ERRORS = ("AttributeError", "ConfigAttributeError")


def _may_be_changed(driver: Run, job: Job) -> bool:
    """Whether unknown code or a subclass can give the job more than its arguments show."""
    trainer = job.trainer
    if trainer in driver.escaped:
        return True
    return type(trainer) is Obj and any(
        str(name).lstrip("_") in ("train_loop_config", "datasets") for name in trainer.slots
    )


def _is_fully_known(value: Value | None) -> bool:
    return all(is_none(d) or (type(d) is Dict and d.is_fully_known) for d in options_of(value))


def _is_known_by_default(value: Value | None) -> bool:
    return all(is_none(d) or (type(d) is Dict and d.is_known_by_default) for d in options_of(value))


def _happens_by_default(run: Run, miss: MissingKey) -> bool:
    """A config need not hold the keys of a feature that it turns off."""
    logic = run.logic
    premise = logic.both(run.base, _pass_with_the_key(run, miss))
    is_reached = logic.by_default(logic.without(premise, miss.path)) == FALSE
    return logic.by_default(run.base) != FALSE and (is_reached or is_unavoidable(run, miss))


def _pass_with_the_key(run: Run, miss: MissingKey) -> Formula:
    """A loop over a config file's list comes to each item, unless it can be left early."""
    for loop in miss.context.loops:
        items = loop.iterable
        if type(items) is Seq and miss.setting in items.default_items and not loop.exits:
            cases = cases_of(run, items.slots[REST], TRUE)
            return next(gate for gate, item in cases if item is miss.setting)
    return TRUE


def missing_config_keys(driver: Run, job: Job) -> Iterator[MissingKey]:
    """The reads that ask the config, a dict in it or a copy of either for a key it lacks."""
    if job.run is None or job.given_config is None:
        return
    config = job.given_config
    misses = [step for step in job.run.steps if type(step) is MissingKey]
    if not misses or _may_be_changed(driver, job) or not _is_known_by_default(config):
        return
    # An optional parameter gets the config only from Tune and the early Rays.
    if required_parameters(job.function) == [] and not job.is_tuning:
        return
    parts = [each for each in history(config) if type(each) is Dict]
    for miss in job.run.replay(misses):
        node = miss.site.node
        errors = _LOOKUP_ERRORS if isinstance(node, cst.Subscript) else _ATTRIBUTE_ERRORS
        if not isinstance(node, cst.Subscript | cst.Attribute) or miss.context.handles(*errors):
            continue
        if _is_named_in_a_test(miss) and not is_unavoidable(job.run, miss):
            continue
        is_config = any(_is_made_from(miss.dictionary, part) for part in parts)
        if (
            is_config
            and type(miss.key) is str
            and _is_known_by_default(miss.frame.values.get(node.value))
            and (miss.is_certain or _happens_by_default(job.run, miss))
        ):
            yield miss


def _is_named_in_a_test(miss: MissingKey) -> bool:
    """As in `if {"a", "b"} <= config.keys():` or a `case`, whose outcome is not worked out."""
    return any(
        isinstance(part, cst.SimpleString) and part.raw_value == miss.key
        for test, _ in tests_around(miss.site)
        for part in walk(test)
    )


def _is_made_from(dictionary: Dict, original: Dict) -> bool:
    if dictionary.origin is not None:
        return dictionary.origin == original.origin  # A file's sections all have one site.
    if dictionary is original or (original.site is not None and dictionary.site == original.site):
        return True
    return any(dictionary.entries.get(key) == site for key, site in original.entries.items())


class MissingShard(NamedTuple):
    call: Call
    name: str
    known: list[str]
    """The names of the job's datasets."""
    is_expected: bool
    """Whether the worker is ready for the None that Train V1 gives."""
    passed_over: str | None = None
    """The dataset that it stands for, where the None raises nothing."""
    is_refused: bool = False
    """Whether the worker raises an error of its own on finding the None."""


def missing_shards(driver: Run, job: Job) -> Iterator[MissingShard]:
    run, datasets = job.run, job.argument("datasets")
    if run is None or job.is_tuning or job.has_other_datasets or not _is_fully_known(datasets):
        return
    if _may_be_changed(driver, job):
        return
    keys = (key for each in options_of(datasets) if type(each) is Dict for key in each.slots)
    known = list(dict.fromkeys(map(str, keys)))
    for call in run.calls(*SHARD_GETTERS):
        name = fixed(call.args.get("dataset_name", 0))
        if type(name) is not str or name in known:
            continue
        if not (is_unavoidable(run, call) or _precedes_all_work(run, call)):
            continue
        shards = [each for each in options_of(call.result) if type(each) is Obj]
        test = _first_test(run, shards)
        is_refused = test is not None and _always_refuses(run, test, shards)
        is_expected = test is not None and not is_refused
        if job.target.v2:
            fails = call.name.startswith("ray.train.") and not call.context.handles(*_LOOKUP_ERRORS)
        else:
            fails = is_refused or (test is None and any(_is_used(run, each) for each in shards))
        if fails:
            yield MissingShard(call, name, known, is_expected, is_refused=is_refused)
        elif is_expected and not job.target.v2 and (meant := _meant(name, _unread(run, known))):
            yield MissingShard(call, name, known, is_expected, meant)


def _meant(name: str, datasets: list[str]) -> str | None:
    """The usual words for the validation set count as one."""
    spelt_alike = {_VALIDATION.sub("val", each): each for each in datasets}
    return misspelt(name, datasets) or spelt_alike.get(_VALIDATION.sub("val", name))


def _unread(run: Run, datasets: list[str]) -> list[str]:
    """Those that no worker asks for, if no code that was left out is known to ask for any."""
    asked = {fixed(call.args.get("dataset_name", 0)) for call in run.calls(*SHARD_GETTERS)}
    if None in asked or not run.unseen.words.isdisjoint(_GETTER_WORDS):
        return []
    unread = [each for each in datasets if each not in asked]
    return [] if unread and may_call_unseen(run, SHARD_GETTERS, unread_may=False) else unread


def _precedes_all_work(run: Run, call: Call) -> bool:
    """Whether a worker can avoid the call only by leaving early, with nothing done."""
    if call.context.loops or any(next(tests_around(each.site), None) for each in call.stack()):
        return False
    avoiding = (step for step in run.steps if not run.logic.implies(step.path, call.path))
    return not any(map(_is_work, avoiding))


def _is_work(step: Step) -> bool:
    if type(step) is not Call:
        return isinstance(step, Iteration | Report | Sync)
    is_idle = is_pure(step.name) or step.name.startswith(
        ("builtins.print", "logging.", "warnings.")
    )
    is_idle = is_idle or type(step.callee) is Function or _is_in_a_test(step)
    return step.name in SHARD_GETTERS or not is_idle


def _is_in_a_test(call: Call) -> bool:
    file, node = call.site
    return isinstance(file.statement_of(node), cst.If)


def _is_used(run: Run, shard: Value) -> bool:
    reads = (step for step in run.steps if type(step) is Read and step.receiver is shard)
    return any(not read.context.handles("AttributeError") for read in reads)


def _first_test(run: Run, shards: list[Obj]) -> Step | None:
    """Every execution counts, since a loop's variable holds one shard after another."""
    for node, path, context, _, _, value in run.executions:
        if any(each in shards for each in options_of(value)):
            site = Site(context.frame.scope.file, node)
            if is_tested(site):
                return Step(site, path, context)
    return None


def _always_refuses(run: Run, test: Step, shards: list[Obj]) -> bool:
    tested = options_of(test.frame.values[test.site.node])
    is_only_it = all(each in shards or is_none(each) for each in tested)
    is_fatal = is_demanded(test.site) and not test.context.caught
    return is_only_it and is_fatal and is_unavoidable(run, test)
