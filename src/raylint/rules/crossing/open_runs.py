"""An experiment tracker's run that the driver opens, and that a worker logs to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.guards import values_tested_around
from raylint.analysis.queries.order import steps_before
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import fixed, is_none
from raylint.knowledge.processes import TRACKERS, Tracker
from raylint.rules.crossing.variables import may_be_in_runtime_env
from raylint.rules.crossing.worker_imports import calls_in_process


class StrayLog(NamedTuple):
    tracker: Tracker
    start: Call
    log: Call


def stray_logs(run: Run, job: Job) -> Iterator[StrayLog]:
    if (worker := job.run) is None:
        return
    earlier = [step for step in steps_before(run, job) if type(step) is Call]
    for tracker in TRACKERS:
        starts = (call for call in reversed(earlier) if call.name == tracker.start)
        start = next((call for call in starts if run.logic.possible(call.path, worker.base)), None)
        if start is None or _has_ended(start, earlier, tracker):
            continue
        if _may_open_its_own(worker, tracker) or _names_the_run(earlier, tracker):
            continue
        logs = (
            call for call in worker.calls(*tracker.loggers) if _needs_an_open_run(call, tracker)
        )
        if log := next((call for call in logs if run.logic.possible(call.path, start.path)), None):
            yield StrayLog(tracker, start, log)


def _has_ended(start: Call, calls: list[Call], tracker: Tracker) -> bool:
    """By the last of the calls."""
    is_a_block = isinstance(start.site.file.parent(start.site.node), cst.WithItem)
    is_left = is_a_block and start.result not in calls[-1].context.managers
    ends = (call for call in calls if call.name == tracker.end and call.time > start.time)
    return is_left or any(ends)


def _may_open_its_own(worker: Run, tracker: Tracker) -> bool:
    names = (call.name for call in calls_in_process(worker))
    code = {frame.function.site for frame in worker.frames if frame.function is not None}
    decorators = (site.at(d) for site in code if site for d in getattr(site.node, "decorators", ()))
    is_decorated = any(tracker.start.partition(".")[0] in each.source for each in decorators)
    return (
        is_decorated
        or may_hide(worker, tracker.openers)
        or any(re.search(tracker.openers, name) for name in names)
    )


def _names_the_run(calls: list[Call], tracker: Tracker) -> bool:
    """Whether the run's id may travel in a variable."""
    if not tracker.variable:
        return False
    is_named = any(fixed(call.args.first) == tracker.variable for call in calls)
    return is_named or may_be_in_runtime_env(calls, tracker.variable)


def _needs_an_open_run(log: Call, tracker: Tracker) -> bool:
    """Code that first asks whether there is one is meant to do without."""
    package = tracker.start.partition(".")[0]
    tested = (value.type_name for step in log.stack() for value in values_tested_around(step))
    is_optional = any(
        name.startswith((f"{package}.run", f"{package}.active_run")) for name in tested
    )
    return is_none(log.args.get("run_id")) and not is_optional
