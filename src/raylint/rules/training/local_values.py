"""Numbers that a rank computes from its own share of the data, and that no collective joins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from raylint.analysis.trace.logic import DATA
from raylint.analysis.trace.provenance import history, inputs_of, reachable
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    REST,
    Api,
    Dict,
    Kind,
    Seq,
    Unknown,
    Value,
    fixed,
    options_of,
)
from raylint.knowledge.known import WELL_KNOWN
from raylint.knowledge.libraries import lightning
from raylint.knowledge.training import BLANKS, REDUCE
from raylint.rules.training.fitting import (
    TRAINING,
    VALIDATION,
    loop_around,
    splits_data,
    unsynced_logs,
)
from raylint.rules.training.passes import training_sources
from raylint.rules.training.shares import gives_own_batches, last_name
from raylint.source.parsing import Site


class LocalSource(NamedTuple):
    """Batches that differ between ranks."""

    site: Site | None
    is_trained_on: bool
    log: Call | None = None
    """The call that logs the number, where it passes through Lightning's metrics."""


def local_sources(run: Run, value: Value) -> list[LocalSource]:
    """The batches that make the value differ between ranks; none if it may have been reduced."""
    found: list[LocalSource] = []
    for each in reachable([value], lambda current: _unreduced_inputs(run, current)):
        if each in _handed_to_strangers(run):
            return []
        if type(each) is Unknown and each.how is How.BATCH and each.variance & DATA:
            found += _source_of(run, each)
        elif (key := _logged_key(each)) is not None:
            found += logged_sources(run, key)
    return found


def logged_sources(run: Run, key: str) -> list[LocalSource]:
    """The same for what Lightning has been given to log under a key."""
    if key in (open_keys := run.answers.setdefault(logged_sources, set())):
        return []
    open_keys.add(key)
    found = []
    for log, value in unsynced_logs(run, key):
        with run.at(log):
            found += [each._replace(log=each.log or log) for each in local_sources(run, value)]
    open_keys.remove(key)
    return found


def holds_all_logged(metrics: Value | None) -> bool:
    """Whether it is the whole of Lightning's metrics, with at most their types changed."""
    rests = (each.slots.get(REST) if type(each) is Dict else each for each in options_of(metrics))
    parts = [part for rest in rests if rest is not None for part in history(rest)]
    unknowns = [part for part in parts if type(part) is Unknown]
    is_touched = any(each.changes or each.how in (How.OPERATOR, How.FORMAT) for each in unknowns)
    return not is_touched and any(each.is_from(How.PROPERTY, "metrics") for each in unknowns)


def is_reduced_to_one_rank(run: Run, value: Value) -> bool:
    """`reduce` leaves the other ranks their own values, so the trace does not show its effect."""
    reduced = {each for call in run.calls(REDUCE) for each in options_of(call.args.first)}
    return bool(reduced) and not reduced.isdisjoint(history(value))


def _unreduced_inputs(run: Run, value: Value) -> Sequence[Value]:
    if type(value) is not Unknown:
        return inputs_of(value)
    if not value.variance & DATA:
        # Lightning's metrics are not marked, so the way from one of them is followed too.
        is_converted = value.made_by is not None and value.made_by.method in ("item", "cpu")
        is_plain = value.is_from(How.FUNCTION, "float") or is_converted
        return value.inputs if is_plain and value.changes is None else ()
    if value.made_by is not None and last_name(value.made_by) in BLANKS:
        return ()
    lists = [each for each in value.inputs if isinstance(each, Seq | Dict)]
    if not lists or value.made_by is None:
        return value.inputs
    # A list of losses is often emptied once it has been averaged.
    with run.at(value.made_by):
        held = [item for each in lists for item in inputs_of(each)]
    return [*(each for each in value.inputs if each not in lists), *held]


@once_per_run
def _handed_to_strangers(run: Run) -> set[Value]:
    """What an unknown library's call, whose result is dropped, may have reduced in place."""
    return {
        option
        for call in run.calls()
        if call.is_dropped and type(call.callee) is Api
        if call.name.partition(".")[0] not in WELL_KNOWN
        for value in call.args.values
        for option in options_of(value)
        if option.variance & DATA and type(option) is Unknown and option.kind is not Kind.NUMBER
    }


def _logged_key(value: Value) -> str | None:
    """For `trainer.callback_metrics[key]`."""
    if type(value) is not Unknown or value.how is not How.SUBSCRIPT:
        return None
    metrics, key = value.inputs[0], fixed(value.inputs[-1])
    is_logged = type(metrics) is Unknown and metrics.is_from(How.PROPERTY, "metrics")
    return key if is_logged and type(key) is str else None


def _source_of(run: Run, batch: Unknown) -> Iterator[LocalSource]:
    if batch.inputs:
        if gives_own_batches(source := batch.inputs[0]):
            yield LocalSource(batch.site, source in training_sources(run))
        return
    frames = (f for f in run.frames if f.call is not None and batch in f.call.args.positional)
    hook = next(frames, None)
    loop = loop_around(run, hook.call) if hook is not None and hook.call is not None else None
    if hook is not None and hook.function is not None and loop is not None:
        is_training = hook.function.name == lightning.TRAINING_STEP
        if splits_data(run, loop, TRAINING if is_training else VALIDATION):
            yield LocalSource(loop.site, is_training)
