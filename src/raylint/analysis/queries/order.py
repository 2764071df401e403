"""What comes before and after a step."""

from __future__ import annotations

from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call, Step


def launch_index(driver: Run, job: Job) -> int:
    """Where the job's `fit()` is among the driver's steps; at their end if it was not seen."""
    fits = (
        index
        for index, step in enumerate(driver.steps)
        if type(step) is Call and step.method == "fit" and step.receiver is job.trainer
    )
    return next(fits, len(driver.steps))


def steps_after(run: Run, step: Step) -> list[Step]:
    return run.steps[run.steps.index(step) + 1 :]


def calls_before(run: Run, step: Step) -> list[Call]:
    """Those that can run before it on one path."""
    earlier = (each for each in run.steps[: run.steps.index(step)] if type(each) is Call)
    return [call for call in earlier if run.logic.possible(call.path, step.path)]
