"""Arguments that each call takes, but that Ray refuses in the job which they make up."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import (
    Const,
    Obj,
    Value,
    default_of,
    fixed,
    is_none,
    made_by,
    may_be_missing,
    options_of,
)
from raylint.knowledge import migration
from raylint.knowledge.libraries.ray import TUNER
from raylint.rules.api.advice import instead_of_keyword
from raylint.rules.api.configs import configs_of
from raylint.rules.api.shared import ray_and_mode
from raylint.rules.base import Cause
from raylint.rules.wording import listed

_AUTOMATIC = ("checkpoint_frequency", "checkpoint_at_end")


class Refusal(NamedTuple):
    call: Call
    message: str
    cause: Cause = (None, "")
    is_on_every_ray: bool = False


def refusals(run: Run, job: Job) -> Iterator[Refusal]:
    if job.call is not None and job.is_tuning:
        yield from _goal_given_twice(job, job.call)
    elif job.call is not None and job.call.name in migration.OWN_LOOP_TRAINERS:
        yield from _automatic_checkpoints(job)
        yield from _no_scaling(run, job, job.call)


def _written(keywords: list[str]) -> str:
    return listed([f"{each}=" for each in keywords])


def _is_set(value: Value | None) -> bool:
    """Whether it is given, and is nothing that is known to mean "off"."""
    if value is None or may_be_missing(value):
        return False
    options = (default_of(each) or each for each in options_of(value))
    return not any(type(each) is Const and not each.value for each in options)


def _automatic_checkpoints(job: Job) -> Iterator[Refusal]:
    """V2's own class refuses these when it is made."""
    tuner = job.tuned_by
    decider = tuner if tuner is not None and not is_none(tuner.argument("run_config")) else job
    for use in () if job.target.v2 else configs_of(decider):
        given = use.call.args.keywords if use.class_name == "CheckpointConfig" else {}
        if keywords := [k for k in _AUTOMATIC if _is_set(given.get(k))]:
            yield Refusal(
                use.call,
                f"a trainer that runs your own function rejects {_written(keywords)} "
                f"on {ray_and_mode(job.target)}, so fit() raises ValueError; "
                + ", and ".join(map(instead_of_keyword, keywords)),
                (job.site, "it goes to this trainer"),
            )


def _no_scaling(run: Run, job: Job, call: Call) -> Iterator[Refusal]:
    target = job.target
    if not is_none(job.scaling) or not is_none(job.argument("scaling_config")):
        return
    if target.v2:
        is_torch = call.name.endswith(".TorchTrainer") and is_none(job.argument("torch_config"))
        raises = is_torch and not target.since(*migration.V2_DEFAULT_SCALING_FROM)
    else:
        # Tune may bring the scaling_config.
        uses = {each.method for each in run.calls() if each.receiver is job.trainer}
        raises = "fit" in uses and not target.since(*migration.DEFAULT_WORKER_COUNT_FROM)
    if raises:
        error = "AttributeError" if target.v2 else "ValueError"
        yield Refusal(
            call,
            f"a trainer with no scaling_config raises {error} "
            f"on {ray_and_mode(target)}; pass scaling_config=ScalingConfig(num_workers=1), or more",
        )


def _goal_given_twice(job: Job, call: Call) -> Iterator[Refusal]:
    asker = (
        made_by(job.argument("tune_config"), "ray.tune.TuneConfig") if call.name == TUNER else call
    )
    scheduler = asker.args.keywords.get("scheduler") if asker is not None else None
    made = scheduler.made_by if type(scheduler) is Obj and scheduler.cls is None else None
    if asker is None or made is None or not made.name.startswith("ray.tune."):
        return
    if made.name.rpartition(".")[2] not in migration.SCHEDULERS_WITH_A_GOAL:
        return
    both = (made.args.keywords, asker.args.keywords)
    if twice := [k for k in ("metric", "mode") if all(_is_text(each.get(k)) for each in both)]:
        other = "TuneConfig" if call.name == TUNER else "tune.run()"
        yield Refusal(
            made,
            f"both the scheduler and {other} are given {_written(twice)}, so Tune raises "
            f"ValueError; give {_written(twice)} only to {other}, which tells the scheduler",
            (asker.site, "given here too"),
            is_on_every_ray=True,
        )


def _is_text(value: Value | None) -> bool:
    return _is_set(value) and all(
        type(fixed(default_of(each))) is str for each in options_of(value)
    )
