"""Which ranks come to a step."""

from __future__ import annotations

from raylint.analysis.trace.logic import FALSE, IN_TURN, LANES, Formula
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Step


def lanes_reaching(run: Run, path: Formula) -> list[int]:
    return [lane for lane in range(LANES) if run.logic.on_lane(path, lane) != FALSE]


def takes_turns(run: Run, step: Step) -> bool:
    """Whether each rank comes to it in its own passes of a loop. How often is then not known."""
    return bool(run.logic.variance(step.path) & IN_TURN)


def with_several_workers(run: Run, step: Step) -> Formula:
    """The condition under which a job of several workers takes the step."""
    return run.logic.both(step.path, run.job.several) if run.job is not None else step.path


def several_ranks_reach(run: Run, step: Step) -> bool:
    lanes = lanes_reaching(run, with_several_workers(run, step))
    # Where there are fewer ranks than lanes, the later lanes all follow the last rank.
    is_pair = run.job is not None and run.job.worker_count == 2
    return len(lanes) > 1 and (0 in lanes or not is_pair)
