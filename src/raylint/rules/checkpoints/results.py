"""What the driver does with the result of `fit()`, and which metrics its configs ask for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import cases_of, evaluations
from raylint.analysis.queries.guards import is_tested
from raylint.analysis.trace.defaults import is_stated
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call, Read
from raylint.analysis.trace.values import (
    How,
    Obj,
    Unknown,
    Value,
    default_of,
    exact_items,
    fixed,
    options_of,
)
from raylint.knowledge.libraries.ray import RESULT
from raylint.source.parsing import Site

_SCORE = "checkpoint_score_attribute"


def is_result_of(value: Value, job: Job) -> bool:
    fit = value.made_by
    return fit is not None and fit.method == "fit" and fit.receiver is job.trainer


def unguarded_metrics_reads(run: Run, job: Job) -> list[Read]:
    """The reads of `result.metrics`, unless the driver allows for its being None."""
    reads = [
        step
        for step in run.steps
        if type(step) is Read and step.name == "metrics" and step.receiver.type_name == RESULT
        if is_result_of(step.receiver, job) and run.logic.possible(step.path, job.path)
    ]
    tested = set(_tested_attributes(run, job)) if reads else set()
    if "metrics" in tested:
        return []
    has_checkpoint_test = not tested.isdisjoint(("checkpoint", "best_checkpoints"))
    return [
        read
        for read in reads
        if isinstance(read.site.node, cst.Attribute)
        and read.context.caught.isdisjoint(("TypeError", "AttributeError"))
        and not (has_checkpoint_test and _is_conditional(run, read))
    ]


def job_whose_metrics(run: Run, value: Value) -> Job | None:
    """For `result.metrics`, the job that gave the result."""
    if type(value) is not Unknown or not value.is_from(How.ATTRIBUTE, "metrics"):
        return None
    jobs = [job for job in run.jobs if is_result_of(value.inputs[0], job)]
    return jobs[0] if len(jobs) == 1 and not jobs[0].is_tuning else None


def _is_conditional(run: Run, read: Read) -> bool:
    fit = read.receiver.made_by
    return fit is not None and not run.logic.implies(fit.path, read.path)


def _tested_attributes(run: Run, job: Job) -> Iterator[str]:
    for frame, node, value in evaluations(run):
        for option in options_of(value):
            if type(option) is not Unknown or option.how is not How.ATTRIBUTE:
                continue
            if is_result_of(option.inputs[0], job) and is_tested(Site(frame.scope.file, node)):
                yield option.name


class WantedMetric(NamedTuple):
    config: Call
    keyword: str
    key: str
    value: Value

    @property
    def written(self) -> str:
        return f'{self.keyword} "{self.key}"{"" if fixed(self.value) else " (the default)"}'


def wanted_metrics(run: Run, job: Job) -> Iterator[WantedMetric]:
    """The keys by which the job's checkpoints are ranked, and its trials compared."""

    def setting(config: Call, name: str) -> list[Value]:
        changed = config.result.slots.get(name) if type(config.result) is Obj else None
        given = changed or config.args.get(name, 1 if name == _SCORE else None)
        return [each for _, each in cases_of(run, given, job.path)]

    def configs(outer: list[Call], *names: str) -> list[Call]:
        values = (value for config in outer for name in names for value in setting(config, name))
        return [v.made_by for v in values if v.made_by and v.made_by.name.startswith("ray.")]

    def keys(among: list[Call], keyword: str) -> Iterator[WantedMetric]:
        for config in among:
            for value in setting(config, keyword):
                for item in exact_items(value) or [value]:
                    if type(key := fixed(default_of(item))) is str and is_stated(item):
                        yield WantedMetric(config, keyword, key, item)

    launch = [job.call] if job.call is not None else []
    keeping = configs([*launch, *configs(launch, "run_config")], "checkpoint_config")
    yield from keys(keeping, _SCORE)
    if job.is_tuning:
        tuning = [*launch, *configs(launch, "tune_config")]
        yield from keys([*tuning, *configs(tuning, "scheduler", "search_alg")], "metric")
