"""A train function that the driver calls, where it meant to pass it."""

from __future__ import annotations

from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.signatures import function_behind
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    Const,
    Dict,
    Function,
    Kind,
    Seq,
    Unknown,
    Value,
    is_none,
    options_of,
)
from raylint.knowledge.worker_api import WORKER_API


def call_in_place_of_function(driver: Run, job: Job) -> Call | None:
    """The call of a project's function whose result is given in place of a train function."""
    given = job.function
    if given is None or job.call is None or function_behind(given):
        return None
    if job.is_tuning and not is_none(given):
        return None  # Tune also takes a registered name, or an experiment.
    calls = driver.calls()
    earlier = calls[: calls.index(job.call)] if job.call in calls else []
    frames = {step.frame for step in job.call.stack()}
    for call in reversed(earlier):
        is_candidate = call.frame in frames and not call.is_dropped
        if is_candidate and type(call.callee) is Function and call.callee.name != "__init__":
            results = options_of(call.result)
            if given in results and _gives_no_callable(earlier, call, results):
                return call
    return None


def _gives_no_callable(calls: list[Call], call: Call, results: list[Value]) -> bool:
    if all(map(_is_data, results)):
        return True
    # What it returns is not known, but a factory would not do a worker's work.
    is_vague = all(_is_data(each) or type(each) is Unknown for each in results)
    return is_vague and any(each.name in WORKER_API and call in each.stack() for each in calls)


def _is_data(value: Value) -> bool:
    return isinstance(value, Const | Dict | Seq) or (
        type(value) is Unknown and value.kind is not Kind.ANY
    )
