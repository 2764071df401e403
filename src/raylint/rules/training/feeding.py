"""How batches reach the ranks: which loaders are not sharded, and which repeat their order."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.feeds import loader_passes, passes
from raylint.analysis.queries.ranks import with_several_workers
from raylint.analysis.queries.unseen import has_escaped
from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.loaders import is_iterable_dataset, shuffles, unprepared
from raylint.analysis.trace.logic import RANK, RANK_TRACE
from raylint.analysis.trace.provenance import history, ingredients
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Iteration, Loop
from raylint.analysis.trace.tags import How, Slot
from raylint.analysis.trace.values import (
    NONE,
    Const,
    Function,
    Kind,
    Obj,
    Seq,
    Unknown,
    Value,
    fixed,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge import training as known
from raylint.knowledge.libraries.ray import PREPARE_LOADER
from raylint.knowledge.libraries.torch import (
    DISTRIBUTED_SAMPLER,
    LOADER,
    LOADER_CALLS,
    NO_GRADIENTS,
)
from raylint.rules.training.passes import Backward, backward_passes, training_sources
from raylint.rules.training.splits import is_own_data


class WholePass(NamedTuple):
    construction: Call
    iteration: Iteration
    preparing: Call | None
    """The call that prepares the loader, if there is one whose result is not trained on."""


class RepeatedOrder(NamedTuple):
    loader: Obj
    sampler: Obj
    iteration: Iteration


def whole_passes(run: Run) -> Iterator[WholePass]:
    """The passes in which every rank trains on every row."""
    trained = training_sources(run)
    if any(call.name.startswith(known.MODEL_PARALLELISM) for call in run.calls()):
        return
    for iteration, loader in loader_passes(run):
        if loader not in trained or loader.made_by is None or not _gives_every_row(run, loader):
            continue
        # Where a flag that is not known picks the loader, the flag may well mean "distributed".
        alternatives = (
            other.source
            for other in passes(run)
            if other.source in trained
            and with_several_workers(run, other)
            and not run.logic.possible(other.path, iteration.path)
        )
        if not all(_gives_every_row(run, each) for each in alternatives):
            continue
        if not any(takes_a_share(run, backward) for backward in trained[loader]):
            preparing = (c for c in run.calls(PREPARE_LOADER) if loader in options_of(c.args.first))
            yield WholePass(loader.made_by, iteration, next(preparing, None))


def _gives_every_row(run: Run, loader: Value) -> bool:
    if type(loader) is not Obj or loader.type_name != LOADER or Slot.ORIGINAL in loader.slots:
        return False
    call = made_by(loader, *LOADER_CALLS)
    if call is None or not is_none(call.args.get("batch_sampler", 4)):
        return False
    dataset, samplers = loader.slots["dataset"], options_of(loader.slots["sampler"])
    if not all(map(_samples_every_row, samplers)):
        return False
    if has_escaped(run, [loader]) or is_own_data(run, [dataset, *samplers]):
        return False
    # torch refuses to shuffle an iterable dataset.
    return all(map(shuffles, samplers)) or all(map(is_map_style, options_of(dataset)))


def _samples_every_row(sampler: Value) -> bool:
    draws = made_by(sampler, "torch.utils.data.RandomSampler")
    asked = (draws.args.get("replacement", 1), draws.args.get("num_samples", 2)) if draws else ()
    return sampler.type_name in known.WHOLE_DATASET_SAMPLERS and all(map(is_none, asked))


def is_map_style(dataset: Value) -> bool:
    if is_iterable_dataset(dataset):
        return False
    if type(dataset) is Obj and dataset.cls is not None:
        if any("__getitem__" in cls.slots for cls in dataset.cls.lineage):
            return True
    elif type(dataset) is Unknown and dataset.how is How.SUBSCRIPT:
        return is_map_style(dataset.inputs[0])
    call = made_by(dataset, "datasets.load_dataset")
    return (
        type(dataset) is Seq
        or (type(dataset) is Unknown and dataset.kind in (Kind.TENSOR, Kind.ARRAY))
        or dataset.type_name.startswith(known.MAP_STYLE_DATASETS)
        or (call is not None and call.args.get("streaming") is None)
    )


def takes_a_share(run: Run, backward: Backward) -> bool:
    """Whether a rank skips batches, or takes part of each."""
    by_rank = RANK | RANK_TRACE
    if run.logic.variance(with_several_workers(run, backward.call)) & RANK:
        return True
    views = ingredients(filter(None, (loop.iterable for loop in backward.call.context.loops)))
    if any(made_by(each, "itertools.islice") and each.variance & by_rank for each in views):
        return True
    return any(
        type(each) is Unknown
        and (
            each.how is How.SUBSCRIPT
            or (each.made_by is not None and each.made_by.method == "narrow")
        )
        and any(key.variance & by_rank for key in each.inputs[1:])
        for each in history(backward.loss)
    )


def repeated_orders(run: Run) -> dict[Loop, list[RepeatedOrder]]:
    """The epoch loops in each turn of which a sampler shuffles in the same way."""
    found: dict[Loop, list[RepeatedOrder]] = {}
    for iteration, loader in loader_passes(run):
        loop = epoch_loop(iteration)
        if loop is None or not _order_matters(run, iteration):
            continue
        if run.logic.implies(iteration.path, run.logic.any_of(each.path for each in loop.exits)):
            continue
        batching = made_by(loader.slots.get("batch_sampler"), "torch.utils.data.BatchSampler")
        is_batched = batching is not None and Slot.ORIGINAL not in loader.slots
        given = batching.args.first if batching and is_batched else loader.slots.get("sampler")
        for sampler in options_of(given):
            if type(sampler) is Obj and _repeats(run, loop, loader, sampler):
                found.setdefault(loop, []).append(RepeatedOrder(loader, sampler, iteration))
    return found


def epoch_loop(iteration: Iteration) -> Loop | None:
    """The loop directly around the pass, if it is the project's own and may turn again."""
    loop = next(reversed(iteration.context.loops), None)
    if loop is None or not isinstance(loop.site.node, cst.For | cst.While | cst.CompFor):
        return None
    return None if _runs_once(loop.iterable or NONE) else loop


def _runs_once(iterable: Value) -> bool:
    if (bar := made_by(iterable, "tqdm.tqdm")) is not None:
        return _runs_once(bar.args.first or NONE)
    call = made_by(iterable, "builtins.range", "tqdm.trange")
    bounds = [fixed(each) for each in call.args.positional] if call is not None else []
    if not 0 < len(bounds) < 3 or any(type(each) is not int for each in bounds):
        return False
    return bool(bounds[-1] - (bounds[0] if len(bounds) == 2 else 0) <= 1)


def _order_matters(run: Run, iteration: Iteration) -> bool:
    """It does not for a loader that is only evaluated on."""
    if backward_passes(run):
        return iteration.source in training_sources(run)
    return not any(call.method == "eval" or call.name in NO_GRADIENTS for call in run.calls())


def _repeats(run: Run, loop: Loop, loader: Obj, sampler: Obj) -> bool:
    maker = made_by(sampler, PREPARE_LOADER, DISTRIBUTED_SAMPLER.removesuffix("()"))
    if maker is None or sampler.type_name != DISTRIBUTED_SAMPLER or not shuffles(sampler):
        return False
    if "epoch" in sampler.slots or "seed" in sampler.slots:
        return False
    if has_escaped(run, [loader, unprepared(loader), sampler]):
        return False
    if loop in maker.context.loops and not _is_rebuilt_alike(run, loop, loader, maker):
        return False
    handed_on = (each for each in run.escaped if type(each) is Function)
    if any("set_epoch" in words_in(each.node) for each in handed_on):
        return False
    told = (call.receiver for call in run.calls() if call.method == "set_epoch")
    # An object that is not known may be this sampler.
    return not any(each in (sampler, loader) or type(each) is not Obj for each in told)


def _is_rebuilt_alike(run: Run, loop: Loop, loader: Obj, maker: Call) -> bool:
    """Whether a sampler that is made in the loop has the same rows and seed each time."""
    dataset, seed = loader.slots.get("dataset"), maker.args.get("seed", 4)
    is_same_data = type(dataset) is Obj and dataset.serial < loop.serial
    # A loop that also builds the optimizer tries out settings, each for one epoch.
    starts_afresh = any(
        call.name.startswith("torch.optim.") and not call.method and loop in call.context.loops
        for call in run.calls()
    )
    return is_same_data and (seed is None or type(seed) is Const) and not starts_afresh
