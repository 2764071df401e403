"""What a job's workers, and a Tuner's trials, reserve."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.trace.defaults import default_option, settled
from raylint.analysis.trace.provenance import inputs_of, reachable
from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.values import (
    Const,
    Dict,
    Obj,
    Unknown,
    Value,
    exact_items,
    fixed,
    is_none,
    made_by,
)
from raylint.knowledge.libraries.ray import TUNER
from raylint.rules.resources.capacity import Resources, number


class Demand(NamedTuple):
    """The least that is asked for."""

    processes: float
    each: Resources
    besides: float
    """The CPUs of Train V1's coordinator."""
    rests_on: list[Value]

    def total(self, resource: str) -> float:
        return self.processes * self.each.get(resource, 0) + (
            self.besides if resource == "CPU" else 0
        )


def _by_default(job: Job, value: Value | None) -> Value | None:
    return default_option(job.run.logic, value, job.run.base) if job.run and value else value


def _option(config: Value | None, name: str) -> Value | None:
    """Of one of Ray's config objects, also if it was set afterwards."""
    own = config.slots.get(name) if isinstance(config, Obj | Dict) else None
    making = config.made_by if type(config) is Obj else None
    return own or (making.args.get(name) if making is not None else None)


def _amounts(job: Job, table: Value | None, *names: str) -> dict[str, Value]:
    table = _by_default(job, table)
    slots = table.slots if type(table) is Dict else {}
    return {
        n.upper(): value for n in names if (value := _by_default(job, slots.get(n))) is not None
    }


def workers_demand(job: Job) -> Demand | None:
    elastic = exact_items(_option(job.scaling, "num_workers"))
    workers = _by_default(job, elastic[0] if elastic else job.workers)
    count, use_gpu = number(workers), fixed(settled(job.use_gpu))
    if workers is None or not count or not is_none(_option(job.scaling, "use_tpu")):
        return None
    amounts = _amounts(job, job.resources, "CPU", "GPU")
    each = {name: amount for name, value in amounts.items() if (amount := number(value))}
    resources = _by_default(job, job.resources)
    if is_none(resources) and use_gpu is False:
        each["CPU"] = 1
    is_known = is_none(resources) or (type(resources) is Dict and resources.is_known_by_default)
    if use_gpu and is_known and "GPU" not in amounts:
        each["GPU"] = 1
    own = _option(job.scaling, "trainer_resources")
    besides = 1 if is_none(own) else number(_amounts(job, own, "CPU").get("CPU")) or 0
    return Demand(
        count, each, 0 if job.target.v2 else besides, [workers, job.use_gpu, *amounts.values()]
    )


def trials_demand(job: Job) -> Demand | None:
    """Its processes are the trials that Tune runs at once, if there is room."""
    resources = job.trial_resources
    amounts = _amounts(job, resources, "cpu", "CPU", "gpu", "GPU")
    each = {name: amount for name, value in amounts.items() if (amount := number(value))}
    if resources is None:
        each = {"CPU": 1}
    if not each:
        return None
    settings = {name: _tune_option(job, name) for name in _TUNE_OPTIONS}
    samples, limit = settings["num_samples"] or Const(1), settings["max_concurrent_trials"]
    count = math.inf if fixed(samples) == -1 else number(_by_default(job, samples)) or 1
    count *= math.prod(_grid_sizes(job.config))
    if not is_none(limit) and fixed(limit) != 0:
        count = min(count, number(_by_default(job, limit)) or 1)
    # A searcher may hold trials back.
    count = count if is_none(settings["search_alg"]) else 1
    return Demand(count, each, 0, [samples, *filter(None, [limit]), *amounts.values()])


_TUNE_OPTIONS = ("num_samples", "max_concurrent_trials", "search_alg")


def _tune_option(job: Job, name: str) -> Value | None:
    if job.call is not None and job.call.name != TUNER:
        return job.argument(name)
    config = job.argument("tune_config")
    is_plain = is_none(config) or made_by(config, "ray.tune.TuneConfig", "ray.air.TuneConfig")
    return _option(config, name) if is_plain else Unknown()


def _grid_sizes(space: Value | None) -> Iterator[int]:
    for each in reachable(filter(None, [space]), lambda v: inputs_of(v) if type(v) is Dict else ()):
        grid = made_by(each, "ray.tune.grid_search")
        values = (
            grid.args.first
            if grid
            else each.slots.get("grid_search")
            if type(each) is Dict
            else None
        )
        yield len(exact_items(values) or [None])
