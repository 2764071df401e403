"""What a Tune trial reserves, and what it uses."""

from __future__ import annotations

from raylint.analysis.queries.unseen import has_escaped
from raylint.analysis.trace.devices import destination, is_move
from raylint.analysis.trace.logic import FALSE
from raylint.analysis.trace.provenance import reachable
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    Choice,
    Const,
    Dict,
    Obj,
    Place,
    Value,
    default_of,
    fixed,
    options_of,
)
from raylint.knowledge.known import FRAMEWORKS
from raylint.knowledge.ray_data import BATCH_MAPS, CONSUMING, READ_BY_TASKS, ROW_MAPS
from raylint.rules.resources.gpus import GpuEntry

_GPU_KEYS = ("gpu", "GPU")


def trial_gpus(job: Job) -> GpuEntry | None:
    """The entry, where its count is fixed or has a default."""
    resources = job.trial_resources
    for key in _GPU_KEYS:
        if type(resources) is Dict and key in resources.entries and key in resources.slots:
            value = resources.slots[key]
            if type(count := fixed(default_of(value))) in (int, float):
                return GpuEntry(
                    resources.entries[key], count, type(value) is Const, value, resources
                )
    return None


def reserves_no_gpu(job: Job) -> bool:
    resources = job.trial_resources
    if type(resources) is not Dict or not resources.is_known_by_default:
        return resources is None
    counts = (resources.slots[key] for key in _GPU_KEYS if key in resources.slots)
    return all(fixed(each) == 0 for each in counts)


def move_to_one_gpu(run: Run) -> Call | None:
    """Where a trial that trains by hand puts its model on a GPU. A framework may use them all."""
    calls = run.calls()
    is_handed_on = any(
        call.name.partition(".")[0] in FRAMEWORKS or call.method == "remote" for call in calls
    )
    moves = [
        call
        for call in calls
        if type(call.receiver) is Obj and call.receiver.is_module and is_move(call)
        if (device := destination(call)) is not None and device.place is Place.CUDA
    ]
    if run.jobs or is_handed_on or has_escaped(run, (call.receiver for call in moves)):
        return None
    return next(iter(moves), None)


def data_tasks(run: Run) -> list[Call]:
    """The calls that wait for a Dataset which tasks must read or transform."""

    def earlier(value: Value) -> list[Value]:
        receiver = value.made_by.receiver if value.made_by is not None else None
        return options_of(value) if type(value) is Choice else options_of(receiver)

    def needs_tasks(dataset: Value) -> bool:
        chain = reachable([dataset], earlier)
        makers = [each.made_by for each in chain if each.made_by is not None]
        if any(
            call.method == "materialize"
            or "num_cpus" in call.args.keywords
            or "ray_remote_args" in call.args.keywords
            for call in makers
        ):
            return False
        is_rays = any(call.name.startswith("ray.data.") for call in makers)
        return is_rays and any(
            call.name.startswith(READ_BY_TASKS) or call.name in BATCH_MAPS | ROW_MAPS
            for call in makers
        )

    consuming = (
        call for call in run.calls() if call.method.startswith(CONSUMING) and call.receiver
    )
    return [
        call
        for call in consuming
        if call.receiver and needs_tasks(call.receiver) and run.logic.by_default(call.path) != FALSE
    ]
