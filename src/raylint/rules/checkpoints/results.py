"""What the driver does with the result of `fit()`."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.cases import evaluations
from raylint.analysis.queries.guards import is_tested
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Read
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Unknown, Value, options_of
from raylint.knowledge.libraries.ray import RESULT
from raylint.source.parsing import Site

_METRICS = ("metrics", "metrics_dataframe")


def is_result_of(value: Value, job: Job) -> bool:
    fit = value.made_by
    return fit is not None and fit.method == "fit" and fit.receiver is job.trainer


def unguarded_metrics_reads(run: Run, job: Job) -> list[Read]:
    """The reads of `result.metrics` or its table, unless the driver allows for its being None."""
    reads = [
        step
        for step in run.steps_of(Read)
        if step.name in _METRICS and step.receiver.type_name == RESULT
        if is_result_of(step.receiver, job) and run.logic.possible(step.path, job.path)
    ]
    if not reads:
        return []
    with run.timeline.at(run.ended):
        if any("metrics" in getattr(read.receiver, "slots", ()) for read in reads):
            return []  # The driver puts metrics of its own there.
    tested = set(_tested_attributes(run, job))
    if not tested.isdisjoint(_METRICS):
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
    if "metrics" in getattr(value.inputs[0], "slots", ()):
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
