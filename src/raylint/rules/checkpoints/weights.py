"""Follows a DDP wrapper's state dict into a file, and out again into a model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import alternatives, cases_of, evaluations
from raylint.analysis.queries.reports import reported_folders, reports_of
from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.paths import start_of
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Job, Run, once_per_run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    REST,
    Const,
    Dict,
    Obj,
    Seq,
    Unknown,
    Value,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge.checkpoints import GET_CHECKPOINT, WEIGHT_LOADERS, WEIGHT_SAVERS
from raylint.knowledge.libraries.torch import DDP
from raylint.rules.checkpoints.folders import name_within, opened_path, spelling
from raylint.rules.checkpoints.results import is_result_of

Keys = tuple[Hashable, ...]
_DEEPEST = 3
_PASSING_ON = frozenset({How.MERGED, How.LENGTH, "load_state_dict", *WEIGHT_SAVERS})
_READING = _PASSING_ON | {"items", "keys", "values"}


class Saved(NamedTuple):
    call: Call
    file: str
    keys: Keys
    """Where in the saved object the weights are."""
    state_dict: Call | None
    """The wrapper's `state_dict()`; None if anything else may be there."""


class Loaded(NamedTuple):
    run: Run
    call: Call
    """The `load_state_dict` of a model that is not wrapped."""
    file: Value
    keys: Keys


def prefixed_saves(run: Run, job: Job) -> list[Saved]:
    """The places in files that hold nothing but the wrapper's weights, given several workers."""
    saves = []
    for call in run.replay(run.calls(*WEIGHT_SAVERS)):
        what, where = (call.args.get(*parameter) for parameter in WEIGHT_SAVERS[call.name])
        for path, file in cases_of(run, where, run.logic.both(call.path, job.several)):
            for keys, state_dict in _contents(run, what, path, ()):
                saves.append(Saved(call, spelling(opened_path(file)), keys, state_dict))
    doubtful = {(each.file, each.keys) for each in saves if each.state_dict is None}
    return [each for each in saves if (each.file, each.keys) not in doubtful]


def _contents(
    run: Run, value: Value | None, path: Formula, keys: Keys
) -> Iterator[tuple[Keys, Call | None]]:
    for option in alternatives(run, value, path):
        if is_none(option):
            continue
        call = (_with_same_keys(run, option) or option).made_by
        is_state = call is not None and call.name == f"{DDP}.state_dict" and not call.args.values
        is_intact = _uses(run).get(option.term, set()) <= _READING
        yield keys, call if is_state and is_intact else None
        if isinstance(option, Dict | Seq) and len(keys) < _DEEPEST:
            for key, item in option.slots.items():
                yield from _contents(run, item, path, (*keys, key)) if key is not REST else ()


def _with_same_keys(run: Run, value: Value) -> Value | None:
    """The `source` of `{key: ... for key, tensor in source.items()}`."""
    node = value.site.node if value.site is not None else None
    if not isinstance(node, cst.DictComp) or not isinstance(node.for_in.target, cst.Tuple):
        return None
    if not node.key.deep_equals(node.for_in.target.elements[0].value):
        return None
    views = {each.made_by for _, at, each in evaluations(run) if at is node.for_in.iter}
    view = views.pop() if len(views) == 1 else None
    return view.receiver if view is not None and view.method == "items" else None


@once_per_run
def _uses(run: Run) -> dict[int, set[Hashable]]:
    """By each value's term, the methods, functions and operations that are applied to it."""
    uses: dict[int, set[Hashable]] = defaultdict(set)
    for _, _, value in evaluations(run):
        for result in options_of(value):
            if type(result) is Unknown:
                call = result.made_by
                use = (call.method or call.name) if call else result.name or result.how
                for source in (each for given in result.inputs for each in options_of(given)):
                    uses[source.term].add(use)
    return uses


def bare_loads(run: Run) -> Iterator[Loaded]:
    """Each load of weights, untouched since they left their file, into a model with no wrapper."""
    for call in run.calls():
        model = call.receiver
        if call.method != "load_state_dict" or type(model) is not Obj or not model.is_module:
            continue
        if Slot.WRAPPED in model.slots or "module" in model.slots:
            continue
        if "RuntimeError" in call.context.caught:
            continue
        for _, weights in cases_of(run, call.args.first, call.path):
            if _uses(run).get(weights.term, set()) <= _PASSING_ON:
                yield from _sources(run, call, weights, ())


def _sources(run: Run, call: Call, value: Value, keys: Keys) -> Iterator[Loaded]:
    if (load := made_by(value, *WEIGHT_LOADERS)) is not None:
        for _, file in cases_of(run, load.args.get(*WEIGHT_LOADERS[load.name]), call.path):
            yield Loaded(run, call, opened_path(file), keys)
    elif (
        type(value) is Unknown
        and value.how is How.SUBSCRIPT
        and type(key := value.inputs[1]) is Const
    ):
        yield from _sources(run, call, value.inputs[0], (key.value, *keys))


def reads_what_is_saved(loaded: Loaded, saved: Saved, run: Run, job: Job) -> bool:
    """By the same path, or by the same name in a checkpoint of the job that saved it."""
    if loaded.keys != saved.keys:
        return False
    file = spelling(loaded.file)
    names = {name_within(spelling(each), file) for each in _checkpoint_folders(loaded, job)}
    return file == saved.file or any(
        name_within(spelling(reported.folder), saved.file) in names - {None, ""}
        for report in reports_of(run)
        for reported in reported_folders(run, report)
    )


def _checkpoint_folders(loaded: Loaded, job: Job) -> Iterator[Value]:
    """The folders in which the loading code may have one of the job's checkpoints."""

    def is_jobs(value: Value) -> bool:
        return any(
            is_result_of(each, job)
            or (job.tuned_by is not None and is_result_of(each, job.tuned_by))
            or (loaded.run is job.run and made_by(each, *GET_CHECKPOINT))
            for each in history(value)
        )

    if is_jobs(start := start_of(loaded.file)):
        yield start
    for call in loaded.run.calls():
        if call.method == "to_directory" and call.receiver and is_jobs(call.receiver):
            yield from options_of(call.args.first)
