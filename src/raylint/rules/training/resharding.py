"""Where a worker's share of the data is split again, or is chosen by the wrong rank."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.ranks import several_ranks_reach, with_several_workers
from raylint.analysis.trace.loaders import is_iterable_dataset
from raylint.analysis.trace.logic import RANK_TRACE, WITHIN_NODE, WORLD_SIZE, Formula
from raylint.analysis.trace.members import own_method
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Step
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import (
    NONE,
    YES,
    Const,
    Obj,
    Value,
    default_of,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.libraries import accelerate, lightning, transformers
from raylint.knowledge.libraries.ray import BATCHES, PREPARE_LOADER
from raylint.knowledge.libraries.torch import LOADER
from raylint.knowledge.library import members, under
from raylint.knowledge.training import DATASET_VIEWS, ROW_GETTERS
from raylint.rules.training import fitting
from raylint.rules.training.feeding import is_map_style
from raylint.rules.training.shares import (
    is_distributed_sampler,
    own_share,
    sampler_constructions,
    samplers_of,
    splits_rows,
)
from raylint.rules.training.wording import written_callee
from raylint.source.parsing import Site

_ACCELERATE = under(accelerate.ACCELERATOR, "prepare prepare_data_loader")
_FABRIC = f"{lightning.FABRIC}.setup_dataloaders"
_TRAININGS = members(transformers.TRAINERS, "train")
_SWITCHES = {PREPARE_LOADER: "add_dist_sampler", _FABRIC: "use_distributed_sampler"}


class SecondSplit(NamedTuple):
    site: Site
    splitter: str
    share: Value
    remedy: str


def second_splits(run: Run) -> Iterator[SecondSplit]:
    yield from _by_own_samplers(run)
    calls = run.calls(*_SWITCHES, *_ACCELERATE, *_TRAININGS)
    for call in run.replay(each for each in calls if several_ranks_reach(run, each)):
        if call.name in _SWITCHES:
            yield from _by_added_sampler(run, call)
        else:
            yield from (_by_accelerate if call.name in _ACCELERATE else _by_transformers)(run, call)
    yield from _by_lightning(run)


def _by_own_samplers(run: Run) -> Iterator[SecondSplit]:
    for call, sampler in sampler_constructions(run.calls()):
        datasets = cases_of(run, call.args.get("dataset", 0), with_several_workers(run, call))
        with run.at(call):
            shares = [share for _, each in datasets if (share := own_share(each))]
        if shares and fixed(call.args.get("num_replicas", 1)) != 1:
            remedy = "leave it out, and let no helper add one"
            yield SecondSplit(sampler.site or call.site, "this sampler", shares[0], remedy)


def _by_added_sampler(run: Run, call: Call) -> Iterator[SecondSplit]:
    switch, is_rays = _SWITCHES[call.name], call.name == PREPARE_LOADER
    flag = call.args.get(switch, 1 if is_rays else None) or YES
    flags = cases_of(run, flag, with_several_workers(run, call))
    path = run.logic.any_of(gate for gate, each in flags if fixed(each) is True)
    given = [call.args.get("data_loader", 0)] if is_rays else call.args.positional
    for gate, loader in (case for each in given for case in cases_of(run, each, path)):
        if share := _share_that_gets_a_sampler(run, loader, gate):
            yield SecondSplit(call.site, written_callee(call), share, f"pass {switch}=False")


def _share_that_gets_a_sampler(run: Run, loader: Value, path: Formula) -> Value | None:
    if type(loader) is not Obj or loader.type_name != LOADER:
        return None
    samplers = cases_of(run, loader.slots.get("sampler"), path)
    path = run.logic.any_of(gate for gate, each in samplers if not is_distributed_sampler(each))
    datasets = (each for _, each in cases_of(run, loader.slots.get("dataset"), path))
    return next(filter(None, map(own_share, filter(_has_indices, datasets))), None)


def _has_indices(dataset: Value) -> bool:
    call = dataset.made_by
    if call is not None and call.receiver is not None and call.method in DATASET_VIEWS:
        return _has_indices(call.receiver)
    return is_map_style(dataset) or (call is not None and call.method in ROW_GETTERS)


def _by_lightning(run: Run) -> Iterator[SecondSplit]:
    for loop in fitting.joint_loops(run):
        if not fitting.adds_samplers(loop.receiver):
            continue
        stages = (fitting.TRAINING, fitting.VALIDATION)
        loaders = (each for stage in stages for each in fitting.loaders_for(run, loop, stage))
        path = with_several_workers(run, loop)
        shares = (_share_that_gets_a_sampler(run, each, path) for each in loaders)
        if share := next(filter(None, shares), None):
            site = (loop.receiver or NONE).site or loop.site
            yield SecondSplit(site, "this Trainer", share, "pass use_distributed_sampler=False")


def _by_accelerate(run: Run, call: Call) -> Iterator[SecondSplit]:
    """Accelerate splits the batches of any loader, whatever its sampler and its dataset are."""
    path = with_several_workers(run, call)
    for gate, loader in (case for each in call.args.values for case in cases_of(run, each, path)):
        if type(loader) is not Obj or loader.type_name != LOADER:
            continue
        # Accelerate knows a loader that it has prepared itself.
        if loader.made_by is not None and loader.made_by.name in _ACCELERATE:
            continue
        possible = {each for _, each in cases_of(run, loader.slots.get("sampler"), gate)}
        ruled_out = set(options_of(loader.slots.get("sampler"))) - possible
        samplers = [each for each in samplers_of(loader) if each not in ruled_out]
        datasets = (each for _, each in cases_of(run, loader.slots.get("dataset"), gate))
        if sampler := next(filter(splits_rows, samplers), None):
            is_rays = type(sampler) is Obj and Slot.ORIGINAL in sampler.slots
            remedy = "prepare_data_loader()" if is_rays else "the DistributedSampler"
            yield SecondSplit(call.site, written_callee(call), sampler, f"leave out {remedy}")
        elif share := next(filter(None, map(own_share, datasets)), None):
            remedy = "keep this loader out of the call, and move its batches to the device yourself"
            yield SecondSplit(call.site, written_callee(call), share, remedy)


def _by_transformers(run: Run, call: Call) -> Iterator[SecondSplit]:
    trainer = call.receiver or NONE
    maker = trainer.made_by
    if maker is None or own_method(trainer, "get_train_dataloader"):
        return
    given = maker.args.get("train_dataset", 3)
    for _, dataset in cases_of(run, given, with_several_workers(run, call)):
        # Ray's own iterators are another matter: `prepare_trainer` keeps them from being split.
        is_dataset = _has_indices(dataset) or is_iterable_dataset(dataset)
        if is_dataset and dataset.type_name != BATCHES and (share := own_share(dataset)):
            remedy = (
                "give it the shard's iter_torch_batches(), set max_steps, and call "
                "prepare_trainer()"
                if type(share) is Obj and Slot.IS_SPLIT in share.slots
                else "give it the whole dataset"
            )
            yield SecondSplit(maker.site, "this Trainer", share, remedy)


def local_rank_samplers(run: Run) -> Iterator[tuple[Site, Site]]:
    """Those that divide the rows among all workers, each after the call that gives it that rank."""
    for call, sampler in sampler_constructions(run.calls()):
        path = with_several_workers(run, call)
        counts = cases_of(run, call.args.get("num_replicas", 1) or NONE, path)
        path = run.logic.any_of(gate for gate, each in counts if _is_world_size(run, each))
        ranks = cases_of(run, call.args.get("rank", 2), path)
        if any(_is_local_rank(each) for _, each in ranks):
            passing = [call, *takewhile(_passes_only_the_local_rank, call.stack())]
            yield passing[-1].site, sampler.site or call.site


def _is_local_rank(value: Value) -> bool:
    return type(value) is Const and bool(value.variance & WITHIN_NODE)


def _passes_only_the_local_rank(step: Step) -> bool:
    """Then the callee has no other rank to choose, and the mistake is the caller's."""
    given = step.args.values if type(step) is Call else ()
    options = (each for value in given for each in options_of(value))
    ranks = [each for each in options if type(each) is Const and each.variance & RANK_TRACE]
    return bool(ranks) and all(map(_is_local_rank, ranks))


def _is_world_size(run: Run, count: Value) -> bool:
    job = run.job
    if job is None or is_none(count) or count.term == job.workers.term:
        return job is not None
    return bool(count.variance & WORLD_SIZE) and fixed(default_of(count)) == job.sampled_world_size
