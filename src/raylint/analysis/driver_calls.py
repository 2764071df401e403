"""The calls of Ray's worker API that the driver makes."""

from __future__ import annotations

from typing import NamedTuple

from raylint.analysis.program import Program, with_jobs
from raylint.analysis.signatures import call_in_place_of_function, function_behind
from raylint.analysis.trace import Call, Frame, Run, Side, Step
from raylint.knowledge.hooks import LIGHTNING_LOOPS, TRANSFORMERS_LOOPS
from raylint.knowledge.worker_api import OUTSIDE_WORKER_ERRORS


class DriverCall(NamedTuple):
    call: Call
    training: Call | None
    """The driver's own call of a train function, if that is what leads to it."""


def is_driver_code(program: Program, run: Run) -> bool:
    """A function that nothing calls, or a module's top level, may just as well run in a worker."""
    if run.jobs:
        return True
    return run.side is Side.DRIVER and run.root is None and program.is_script


def driver_call(program: Program, run: Run, call: Call) -> DriverCall | None:
    """None if its error is handled, or if something may keep the driver from making it."""
    stack = [step for step in call.stack() if type(step) is Call]
    # Which of its hooks a framework's loop calls is not known.
    loops = {each.site for each in run.calls(*LIGHTNING_LOOPS, *TRANSFORMERS_LOOPS)}
    if call.context.handles(*OUTSIDE_WORKER_ERRORS) or any(step.site in loops for step in stack):
        return None
    jobs = [job for start in program.runs for each in with_jobs(start) for job in each.jobs]
    functions = {function_behind(job.function) for job in jobs if not job.is_tuning}
    mistaken = {call_in_place_of_function(run, job) for job in run.jobs}
    training = next((s for s in reversed(stack) if s.callee in functions or s in mistaken), None)
    own_frames = _frames_that_build_jobs(run)
    entry = training or next((step for step in stack if step.frame in own_frames), stack[-1])
    is_made = run.logic.implies(entry.path, call.path) and (training or _is_on_the_way(run, entry))
    return DriverCall(call, training) if is_made else None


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
