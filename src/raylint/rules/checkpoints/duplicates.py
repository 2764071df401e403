"""The files of weights that every replica of a model writes alike."""

from __future__ import annotations

import re
from collections.abc import Iterator

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.ranks import lanes_reaching
from raylint.analysis.trace.logic import LANES, LOCAL, RANDOM, RANK, RANK_TRACE, Formula
from raylint.analysis.trace.networks import is_module
from raylint.analysis.trace.paths import start_of
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import Text, Value, options_of
from raylint.rules.checkpoints.folders import file_writes, name_within, readable, spelling

_SHARDS = re.compile(r"fsdp|fully_?shard|deepspeed|parallelize|pipelin|megatron", re.IGNORECASE)
_OF_A_RANK = RANK | RANK_TRACE | RANDOM


@once_per_run
def has_only_replicas(run: Run) -> bool:
    """Whether the model is data-parallel, and nothing in sight cuts it into parts."""
    calls = run.calls()
    results = [each for call in calls for each in options_of(call.result)]
    names = (name for call in calls for name in (call.name, *call.args.keywords))
    if any(map(_SHARDS.search, (*names, *(each.type_name for each in results)))):
        return False
    return any(
        (is_module(each) and Slot.WRAPPED in getattr(each, "slots", ()))
        or each.type_name.endswith("DDPStrategy()")
        for each in results
    )


def weights_from_every_rank(run: Run, folder: Value, path: Formula) -> Iterator[tuple[Call, str]]:
    """The calls by which all ranks put the weights in their folders under one name."""
    spelled = spelling(folder)
    own = set(folder.parts) if type(folder) is Text else {start_of(folder)}
    for call, target in file_writes(run):
        for condition, file in cases_of(run, target, run.logic.both(call.path, path)):
            name = name_within(spelled, spelling(file))
            pieces = [each for each in getattr(file, "parts", ()) if each not in own]
            if name is None or any(each.variance & _OF_A_RANK for each in pieces):
                continue
            if _is_on_every_rank(run, condition) and _writes_weights(run, call):
                yield call, readable(name)


def _is_on_every_rank(run: Run, condition: Formula) -> bool:
    # A test that is not understood may pick one rank.
    is_opaque = run.logic.variance(run.logic.given(condition, run.base)) & (_OF_A_RANK | LOCAL)
    return len(lanes_reaching(run, condition)) == LANES and not is_opaque


def _writes_weights(run: Run, write: Call) -> bool:
    """Itself, or through the file that it opens."""
    with_file = (c for c in run.calls() if write.result in c.args.values)
    for call in (write, *with_file):
        with run.at(call):
            saved = (each for value in call.args.values for each in _held(value))
            if is_module(call.receiver) or any(map(_is_state, saved)):
                return True
    return False


def _held(value: Value) -> Iterator[Value]:
    return history(value, stop_at=(How.FORWARD, How.CALL, How.ATTRIBUTE))


def _is_state(value: Value) -> bool:
    call = value.made_by
    return is_module(value) or (
        call is not None and call.method in ("state_dict", "get_state_dict")
    )
