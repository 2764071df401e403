"""Which job a result, or a checkpoint, comes from."""

from __future__ import annotations

from typing import NamedTuple

from raylint.analysis.trace.runs import Job, Program
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Unknown, Value, made_by
from raylint.knowledge.checkpoints import CHECKPOINT_MAKERS, CHECKPOINT_MEMBERS, EARLIER_RESULT
from raylint.rules.checkpoints.results import is_result_of

_PICKS_A_RESULT = ("get_best_result", "get_best_trial", "best_trial", "trials")
_PICKS_AN_ITEM = (How.SUBSCRIPT, How.ITEM)


class ResultMember(NamedTuple):
    """`result.checkpoint`, or another way to a finished job's checkpoints."""

    job: Job
    name: str


def job_of_result(program: Program, value: Value) -> Job | None:
    """For a trainer's result, a Tuner's results or one of those. None if it may be several's."""
    while type(value) is Unknown and value.inputs:
        if value.how not in _PICKS_AN_ITEM and member_name(value) not in _PICKS_A_RESULT:
            return None
        value = value.inputs[0]
    jobs = [
        job
        for run in program.all_runs()
        for job in run.jobs
        if is_result_of(value, job) or (job.is_tuning and value is job.trainer)
    ]
    return jobs[0] if len(jobs) == 1 else None


def member_name(value: Value) -> str:
    """The attribute that the value is, or the method that gave it."""
    if type(value) is not Unknown:
        return ""
    if value.how is How.ATTRIBUTE:
        return value.name
    return value.made_by.method if value.made_by is not None else ""


def result_member(program: Program, value: Value) -> ResultMember | None:
    name = member_name(value)
    if type(value) is not Unknown or name not in CHECKPOINT_MEMBERS or not value.inputs:
        return None
    is_uncalled = name.startswith("get_") and value.made_by is None
    job = None if is_uncalled else job_of_result(program, value.inputs[0])
    return ResultMember(job, name) if job is not None else None


def is_checkpoint(program: Program, value: Value) -> bool:
    """Whether it is known to be one: by how it is made, or by the result that it is taken from."""
    owner = value.inputs[0].made_by if type(value) is Unknown and value.inputs else None
    if member_name(value) in CHECKPOINT_MEMBERS and owner and EARLIER_RESULT.fullmatch(owner.name):
        return True
    return bool(made_by(value, *CHECKPOINT_MAKERS) or job_of_checkpoint(program, value))


def job_of_checkpoint(program: Program, value: Value) -> Job | None:
    """For one that is taken from a result, also out of its list of the best."""
    while type(value) is Unknown and value.how in _PICKS_AN_ITEM and value.inputs:
        value = value.inputs[0]
    member = result_member(program, value)
    return member and member.job
