"""The calls of Ray's worker API that the driver makes."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.guards import is_unavoidable, values_tested_around
from raylint.analysis.trace.runs import Job, Program, Run, Side
from raylint.analysis.trace.signatures import function_behind
from raylint.analysis.trace.steps import Call, Frame, Step
from raylint.analysis.trace.values import Function
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.torch import IS_INITIALIZED
from raylint.knowledge.worker_api import LEGACY_RUN, OUTSIDE_WORKER_ERRORS
from raylint.rules.crossing.called_too_soon import call_in_place_of_function


class DriverCall(NamedTuple):
    call: Call
    training: Call | None
    """The driver's own call of a train function, if that is what leads to it."""


def is_driver_code(program: Program, run: Run) -> bool:
    """A function that nothing calls, or the top level of a helper module, may run in a worker."""
    if run.jobs:
        return True
    return run is program.runs[0] and (program.is_script or any(each.jobs for each in program.runs))


def driver_call(program: Program, run: Run, call: Call) -> DriverCall | None:
    """None if its error is handled, or if something may keep the driver from making it."""
    stack = [step for step in call.stack() if type(step) is Call]
    # Which of its hooks a framework's loop calls is not known.
    loops = {each.site for each in run.calls(*KNOWN.loops)}
    if call.context.handles(*OUTSIDE_WORKER_ERRORS) or any(step.site in loops for step in stack):
        return None
    if any(map(_may_not_run, stack)):
        return None
    functions = _train_functions(program)
    mistaken = {call_in_place_of_function(run, job) for job in run.jobs}
    training = next((s for s in reversed(stack) if s.callee in functions or s in mistaken), None)
    own_frames = _frames_that_build_jobs(run)
    entry = training or next((step for step in stack if step.frame in own_frames), stack[-1])
    is_made = is_unavoidable(run, call, entry) and (training or _is_on_the_way(run, entry))
    return DriverCall(call, training) if is_made else None


def calls_made_by_importing(job: Job) -> list[Call]:
    return [
        call
        for call in job.calls_on_import
        if not call.context.handles(*OUTSIDE_WORKER_ERRORS)
        if not any(_may_not_run(step) for step in call.stack() if type(step) is Call)
    ]


def _may_not_run(call: Call) -> bool:
    """Whether it is part of a generator, or stands behind a test for a process group."""
    file, node = call.site
    return (
        call.result.type_name == "generator"
        or file.enclosing(node, cst.GeneratorExp) is not None
        or any(each.type_name == IS_INITIALIZED for each in values_tested_around(call))
    )


def _train_functions(program: Program) -> set[Function | None]:
    runs = program.all_runs()
    given = [job.function for run in runs for job in run.jobs if not job.is_tuning]
    given += [call.args.first for run in runs for call in run.calls(LEGACY_RUN)]
    return set(map(function_behind, given))


def _frames_that_build_jobs(run: Run) -> set[Frame]:
    """Less those of functions that workers run too, where a condition may tell the sides apart."""
    frames = {step.frame for job in run.jobs if job.call for step in job.call.stack()}
    return {
        frame
        for frame in frames
        if frame.function is None or Side.WORKER not in run.reached.get(frame.function, run.side)
    }


def _is_on_the_way(run: Run, step: Step) -> bool:
    """Whether it always runs, or can run with a job. Else a flag may stand for "in a worker"."""
    return run.always_reaches(step) or any(run.logic.possible(step.path, j.path) for j in run.jobs)
