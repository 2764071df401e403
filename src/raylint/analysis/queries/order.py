"""What comes before and after a step."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call, Step


def steps_before(run: Run, moment: Step | Job) -> list[Step]:
    """Those before a step, or before a job's launch."""
    return run.steps[: bisect_left(run.steps, moment.time, key=_time)]


def steps_after(run: Run, moment: Step | Job) -> list[Step]:
    return run.steps[bisect_right(run.steps, moment.time, key=_time) :]


def calls_before(run: Run, step: Step) -> list[Call]:
    """Those that can run before it on one path."""
    earlier = (each for each in steps_before(run, step) if type(each) is Call)
    return [call for call in earlier if run.logic.possible(call.path, step.path)]


def _time(step: Step) -> int:
    return step.time
