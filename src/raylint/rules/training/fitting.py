"""What Lightning's trainer does with the loaders that it gets, and with what is logged."""

from __future__ import annotations

from collections.abc import Iterator

from raylint.analysis.trace.loaders import is_iterable_dataset
from raylint.analysis.trace.provenance import inputs_of, reachable
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call, Frame, Step, Sync
from raylint.analysis.trace.values import (
    NO,
    NONE,
    YES,
    Choice,
    Dict,
    Obj,
    Seq,
    Value,
    default_of,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.libraries import lightning
from raylint.knowledge.libraries.ray import BATCHES
from raylint.knowledge.libraries.torch import LOADER
from raylint.rules.training.shares import gives_own_batches, is_distributed_sampler

TRAINING, VALIDATION = "train", "val"
_POSITIONS = {TRAINING: 1, VALIDATION: 2}


@once_per_run
def joint_loops(run: Run) -> list[Call]:
    """The calls of `fit` and `validate` in which the ranks work together."""
    meetings = {step.site for step in run.steps if type(step) is Sync}
    calls = run.calls(f"{lightning.TRAINER}.fit", f"{lightning.TRAINER}.validate")
    return [call for call in calls if call.site in meetings]


def loop_around(run: Run, step: Step) -> Call | None:
    """The one that calls the hook in which the step is."""
    sites = {each.site for each in step.stack()}
    started = (each for each in reversed(joint_loops(run)) if each.time < step.time)
    return next((each for each in started if each.site in sites), None)


def hook_frames(run: Run, loop: Call, name: str) -> Iterator[Frame]:
    for frame in run.frames:
        is_named = frame.function is not None and frame.function.name == name
        if is_named and frame.call is not None and frame.call.site == loop.site:
            yield from [frame] if loop_around(run, frame.call) is loop else []


def parts_of(value: Value | None) -> list[Value]:
    """The value, and all that is in its lists and dicts."""

    def held(whole: Value) -> list[Value]:
        return list(inputs_of(whole)) if isinstance(whole, Seq | Dict | Choice) else []

    return list(reachable(options_of(value), held))


def loaders_for(run: Run, loop: Call, stage: str) -> list[Value]:
    """Those of a stage's loaders and shard's batches that are known."""
    if loop.method == "fit":
        given = loop.args.get(f"{stage}_dataloaders", _POSITIONS[stage])
    else:
        given = loop.args.get("dataloaders", 1) if stage == VALIDATION else None
    results = [frame.result for frame in hook_frames(run, loop, f"{stage}_dataloader")]
    found = (part for each in (given, *results) for part in parts_of(each))
    return [each for each in found if each.type_name in (LOADER, BATCHES)]


def adds_samplers(owner: Value | None) -> bool:
    """Whether the trainer is known to put a `DistributedSampler` on a loader without one."""
    maker = owner.made_by if owner is not None else None
    flags = (maker.args.get(name) or YES for name in lightning.SAMPLER_FLAGS) if maker else [NO]
    return all(fixed(flag) is True for flag in flags)


def splits_data(run: Run, loop: Call, stage: str) -> bool:
    """Whether each rank gets its own batches in a stage."""
    loaders, adds = loaders_for(run, loop, stage), adds_samplers(loop.receiver)
    if not loaders:
        return adds and run.job is not None and is_none(run.job.argument("dataset_config"))
    return all(gives_own_batches(each) or (adds and _takes_a_sampler(each)) for each in loaders)


def _takes_a_sampler(loader: Value) -> bool:
    if type(loader) is not Obj or loader.type_name != LOADER:
        return False
    has_one = any(map(is_distributed_sampler, options_of(loader.slots.get("sampler"))))
    datasets = options_of(loader.slots.get("dataset"))
    return not has_one and not any(map(is_iterable_dataset, datasets))


def unsynced_logs(run: Run, key: str) -> list[tuple[Call, Value]]:
    """Each call that logs the key, with the value. It is empty if any may reduce over the ranks."""
    found = []
    for call in run.replay(run.calls(*lightning.LOGS)):
        for name, value in _entries(call):
            if type(name) is str and key in (name, f"{name}_epoch", f"{name}_step"):
                found.append((call, value))
    flags = (default_of(call.args.get("sync_dist") or NO) for call, _ in found)
    return found if all(flag is not None and not flag.value for flag in flags) else []


def _entries(log: Call) -> Iterator[tuple[object, Value]]:
    if log.method == "log":
        for name in options_of(log.args.get("name", 0)):
            yield fixed(name), log.args.get("value", 1) or NONE
        return
    for each in options_of(log.args.get("dictionary", 0)):
        yield from each.slots.items() if type(each) is Dict else ()
