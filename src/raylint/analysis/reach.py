"""Whether a step is certain to happen, and whether it comes before a job or after."""

from __future__ import annotations

from raylint.analysis.trace import Call, Job, Run, Step


def is_unavoidable(run: Run, step: Step) -> bool:
    """Whether rank 0 or rank 1 comes to the step, whatever the settings and the data are."""
    logic = run.logic
    has_rank_1 = run.job is not None and run.job.has_several_workers
    paths = (logic.on_lane(step.path, lane) for lane in range(1 + has_rank_1))
    return logic.implies(run.base, logic.any_of(paths))


def launch_index(driver: Run, job: Job) -> int:
    """Where the job's `fit()` is among the driver's steps; at their end if it was not seen."""
    fits = (
        index
        for index, step in enumerate(driver.steps)
        if type(step) is Call and step.method == "fit" and step.receiver is job.trainer
    )
    return next(fits, len(driver.steps))
