"""What a job's trainer or Tuner is told, through the configs that are nested in its call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.trace.defaults import settled
from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import MISSING, NONE, Choice, Obj, Value, fixed, made_by
from raylint.knowledge.checkpoints import (
    CREATE_SCHEDULER,
    POPULATION_SCHEDULERS,
    SCHEDULERS_BY_NAME,
)
from raylint.knowledge.libraries.ray import TUNER


class Config(NamedTuple):
    """The call that makes a trainer, a Tuner or one of their configs."""

    call: Call
    path: Formula
    """The condition under which the job gets it."""
    named: str = ""
    """The class that Tune builds for a name. `call` is then the one that is given the name."""

    def assigned(self, name: str) -> Value | None:
        """What has been set on the object since it was made."""
        made = self.call.result
        return made.slots.get(name) if type(made) is Obj else None

    def setting(
        self, run: Run, name: str, position: int | None = None
    ) -> list[tuple[Formula, Value]]:
        """Each thing that it can be, with its condition. One that is not given is None."""
        given = self.call.args.get(name, position) or NONE
        found = []
        for path, value in _or_missing(run, self.assigned(name) or MISSING, self.path):
            found += _or_missing(run, given, path) if value is MISSING else [(path, value)]
        return [(path, NONE if value is MISSING else value) for path, value in found]

    def inner(self, run: Run, name: str) -> Iterator[Config]:
        for path, value in self.setting(run, name):
            if type(value) is Obj and value.made_by and value.made_by.name.startswith("ray."):
                yield Config(value.made_by, path)


def _or_missing(run: Run, value: Value, path: Formula) -> list[tuple[Formula, Value]]:
    if type(value) is not Choice:
        return [(path, value)]
    found = cases_of(run, value, path)
    absent = run.logic.both(path, run.logic.any_of(g for g, v in value.options if v is MISSING))
    return [*found, (absent, MISSING)] if absent else found


def launch_of(job: Job) -> list[Config]:
    return [Config(job.call, job.run.base if job.run else job.path)] if job.call else []


def is_flat(job: Job) -> bool:
    """`tune.run` takes as arguments of its own what the others take in configs."""
    return job.is_tuning and job.call is not None and job.call.name != TUNER


def configs_at(run: Run, job: Job, *route: str) -> list[Config]:
    """Those that the keywords lead to, one within the other, from the job's own call."""
    found = launch_of(job)
    for name in route:
        is_skipped = is_flat(job) and name in ("run_config", "tune_config", "failure_config")
        found = found if is_skipped else [e for outer in found for e in outer.inner(run, name)]
    return found


def schedulers_of(run: Run, job: Job) -> list[Config]:
    searches = configs_at(run, job, "tune_config") if job.is_tuning else []
    return [
        each
        for search in searches
        for each in (*search.inner(run, "scheduler"), *_schedulers_by_name(run, search))
    ]


def _schedulers_by_name(run: Run, search: Config) -> Iterator[Config]:
    for path, value in search.setting(run, "scheduler"):
        making = made_by(value, CREATE_SCHEDULER)
        given = making.args.get("scheduler", 0) if making is not None else value
        for gate, name in cases_of(run, given, path):
            named = SCHEDULERS_BY_NAME.get(str(fixed(settled(name))).lower())
            # One that restarts trials cannot be built without arguments.
            if named and (making or named not in POPULATION_SCHEDULERS):
                yield Config(making or search.call, gate, named)


def class_name(config: Config) -> str:
    return config.named or config.call.name.rpartition(".")[2]


def reporter_of(run: Run, job: Job) -> Job:
    """A Tuner that is given a trainer gets that trainer's reports."""
    return next((each for each in run.jobs if each.tuned_by is job), job)
