"""The Ray Datasets that a worker trains on whole, since they did not come through `datasets=`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.ranks import several_ranks_reach
from raylint.analysis.trace.loaders import viewed
from raylint.analysis.trace.logic import RANDOM, RANK, RANK_TRACE
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call
from raylint.knowledge import training as known
from raylint.knowledge.library import words
from raylint.rules.training.feeding import takes_a_share
from raylint.rules.training.passes import backward_passes

_ITERATORS = words("iter_batches iter_torch_batches iter_rows iter_tf_batches")
_SOURCES = ("ray.data.read_", "ray.data.from_", "ray.data.range")
_KEEPS_EVERY_ROW = words(
    "map map_batches flat_map add_column drop_columns select_columns rename_columns with_column "
    "repartition materialize iterator random_shuffle randomize_block_order sort union zip"
)


class WholeDataset(NamedTuple):
    batches: Call
    source: Call


def whole_datasets(run: Run) -> Iterator[WholeDataset]:
    if any(call.name.startswith(known.MODEL_PARALLELISM) for call in run.calls()):
        return
    for backward in backward_passes(run):
        if takes_a_share(run, backward) or not several_ranks_reach(run, backward.call):
            continue
        for batches in (v for loop in backward.call.context.loops for v in viewed(loop.iterable)):
            call = batches.made_by
            is_same = not batches.variance & (RANK | RANK_TRACE | RANDOM)
            if call and call.method in _ITERATORS and is_same and (source := _source_of(call)):
                yield WholeDataset(call, source)


def _source_of(call: Call) -> Call | None:
    earlier = call.receiver.made_by if call.receiver is not None else None
    if earlier is None or earlier.method in _KEEPS_EVERY_ROW:
        return earlier and _source_of(earlier)
    return earlier if not earlier.method and earlier.name.startswith(_SOURCES) else None
