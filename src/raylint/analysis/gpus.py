"""How many GPUs a job's workers reserve, and whether they use more than the first."""

from __future__ import annotations

from typing import NamedTuple

from raylint.analysis.libraries.devices import MOVES, device_named
from raylint.analysis.libraries.loaders import PREPARE_LOADER
from raylint.analysis.libraries.networks import PREPARE_MODEL
from raylint.analysis.logic import FALSE, LANES, RANK
from raylint.analysis.trace import Call, Job, Run
from raylint.analysis.values import (
    YES,
    Choice,
    Dict,
    Place,
    Text,
    Unknown,
    Value,
    default_of,
    exact_items,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.gpus import MULTI_GPU_CALLS, MULTI_GPU_KEYWORDS
from raylint.source.parsing import Site


class GpuEntry(NamedTuple):
    """The `"GPU"` entry of `resources_per_worker`."""

    site: Site
    gpus: float
    is_fixed: bool
    value: Value
    resources: Dict


def gpu_entries(job: Job) -> list[GpuEntry]:
    """The entry, where its count is fixed or has a default; several if the dict is chosen."""
    entries = []
    for resources in _by_default(job, job.resources):
        if type(resources) is Dict and "GPU" in resources.entries:
            whole = resources.slots.get("GPU")
            for value in _by_default(job, whole):
                count = fixed(default_of(value))
                is_fixed = (
                    value is whole and fixed(value) is not None and resources is job.resources
                )
                if type(count) in (int, float):
                    entries.append(
                        GpuEntry(resources.entries["GPU"], count, is_fixed, value, resources)
                    )
    return entries


def _by_default(job: Job, value: Value | None) -> list[Value]:
    """The option that is taken when nothing is overridden, if that is known."""
    if type(value) is not Choice or job.run is None:
        return options_of(value)
    logic, base = job.run.logic, job.run.base
    live = [v for gate, v in value.options if logic.by_default(logic.both(gate, base)) != FALSE]
    return live if len(live) == 1 else []


def default_wrapping(run: Run) -> list[Call]:
    """The calls that put a model or batches on the worker's first GPU."""
    calls = run.calls(PREPARE_MODEL, PREPARE_LOADER)
    moves = (
        call.args.get("move_to_device", 1 if call.name == PREPARE_MODEL else 2) for call in calls
    )
    return [call for call, move in zip(calls, moves, strict=True) if fixed(move or YES) is True]


def may_use_other_gpus(run: Run) -> bool:
    return run.is_cut_short or any(map(_may_address_other_gpu, run.calls()))


def _may_address_other_gpu(call: Call) -> bool:
    if call.name in MULTI_GPU_CALLS:
        return True
    if any(not is_none(call.args.keywords.get(keyword)) for keyword in MULTI_GPU_KEYWORDS):
        return True
    targets = [call.args.keywords.get("device"), call.args.keywords.get("map_location")]
    if call.method in MOVES or call.name in (
        "torch.device",
        "torch.cuda.set_device",
        "torch.cuda.device",
    ):
        targets += call.args.positional[:2]
    targets += exact_items(call.args.keywords.get("device_ids")) or ()
    return any(map(_is_other_gpu, filter(None, targets)))


def _is_other_gpu(target: Value) -> bool:
    if type(target) is Choice:
        is_own_rank = all(fixed(each) in range(LANES) for each in options_of(target))
        return not (is_own_rank and target.variance & RANK) and any(
            map(_is_other_gpu, options_of(target))
        )
    device = device_named(target)
    if device is None:
        # A device that cannot be told may well be the second one.
        is_dtype = target.type_name.startswith("torch.") and target.made_by is None
        return not (is_dtype or is_none(target) or _is_own_device(target))
    if device.place is not Place.CUDA:
        return False
    return bool(device.index) or type(target) is Text


def _is_own_device(target: Value) -> bool:
    how = target.how if type(target) is Unknown else ""
    return (
        how in ("device of", "dtype of", ".device", ".dtype", "index")
        or type(fixed(target)) is bool
    )
