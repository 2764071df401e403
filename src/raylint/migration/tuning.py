"""Gives Tune a function that fits the trainer, in place of the trainer."""

from __future__ import annotations

import re
from typing import NamedTuple

import libcst as cst

from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.values import Dict, Value, is_none, options_of
from raylint.fixing.plan import CannotFix
from raylint.migration import examples, helpers
from raylint.migration.evidence import is_result, is_trainer, is_trials_result, owners_of
from raylint.migration.job import OldJob, argument_of, last_word
from raylint.migration.results import NAMED_AS_A_RESULT
from raylint.migration.source import Source
from raylint.migration.trainers import class_and_backend
from raylint.source.tree import dotted_name

_TAKERS = {
    "Tuner": ("trainable", 0),
    "Tuner.restore": ("trainable", 1),
    "run": ("run_or_experiment", 0),
}
_TUNE = re.compile(r"ray\.tune\.(?:tuner\.|tune\.)?(.*)")
_TUNABLE = frozenset({"train_loop_config", "scaling_config", "datasets"})
_PAUSING = re.compile(
    r"ray\.tune\..*\.(PopulationBasedTraining\w*|PB2|HyperBandScheduler|HyperBandForBOHB"
    r"|ResourceChangingScheduler)"
)


class _Tuned(NamedTuple):
    source: Source
    trainer: cst.BaseExpression
    taker: cst.Call | None
    """The call of Tune that it is written in."""
    method: cst.Attribute | None
    """Its `.as_trainable`."""


def migrate_tuning(job: OldJob) -> None:
    tuned = _tuned_trainers(job)
    for each in tuned:
        with job.or_block(each.source, each.taker or each.trainer, examples.TUNED_TRAINER):
            _tune_a_function(job, each, [other for other in tuned if other.source is each.source])
    if tuned:
        _find_the_checkpoints(job)
        for source in job.sources:
            for use in source.uses:
                if (found := _PAUSING.fullmatch(use.dotted)) and source.names.call_of(use.chain):
                    reason = f"{found[1]} pauses trials, and cannot resume the trainers in them"
                    job.block(source, use.chain, reason, examples.PAUSING_SCHEDULER)


def _tuned_trainers(job: OldJob) -> list[_Tuned]:
    takers: dict[cst.CSTNode | None, cst.Call] = {}
    found = []
    for source in job.sources:
        for use in source.uses:
            call, name = source.names.call_of(use.chain), _TUNE.fullmatch(use.dotted)
            if call is None or name is None or name[1] not in _TAKERS:
                continue
            if (given := argument_of(call, *_TAKERS[name[1]])) is not None:
                takers[given.value] = call
                if _trainers_in(job, given.value):
                    found.append(_Tuned(source, given.value, call, None))
    for source, member in job.members("as_trainable"):
        taker = takers.get(source.names.call_of(member))
        found.append(_Tuned(source, member.value, taker, member))
    return found


def _trainers_in(job: OldJob, node: cst.CSTNode) -> list[Value]:
    options = (each for value in job.evidence.values(node) for each in options_of(value))
    return list(filter(is_trainer, options))


def _tuners_of(job: OldJob, tuned: _Tuned) -> list[Job]:
    jobs = (each for e in _trainers_in(job, tuned.trainer) for each in job.evidence.jobs_of(e))
    own = [e for e in job.evidence.tuners if e.call and e.call.site.node is tuned.taker]
    return own or [each.tuned_by for each in jobs if each.tuned_by is not None]


def _tune_a_function(job: OldJob, tuned: _Tuned, in_file: list[_Tuned]) -> None:
    source, trainer, taker, method = tuned
    given = (each for value in job.evidence.values(trainer) for each in options_of(value))
    if not all(map(is_trainer, given)):
        raise CannotFix("this is a trainer only some of the time")
    if any(_starts_ray_later(job, tuner) for tuner in _tuners_of(job, tuned)):
        raise CannotFix("Ray is started after this, and its size is needed here")
    options = {key for each in in_file for tuner in _tuners_of(job, each) for key in _keys(tuner)}
    if any(_keeps_some(tuner) for each in in_file for tuner in _tuners_of(job, each)):
        options.add("keeps")
    trainers = (value for each in in_file for value in _trainers_in(job, each.trainer))
    helper = helpers.as_trainable(options, *class_and_backend(trainers))
    keeps = any(map(_keeps_some, _tuners_of(job, tuned)))
    extra = _checkpoint_config(source, taker) if keeps else ""
    if method is not None:
        source.drop_member(method)
    elif taker is not None and last_word(taker) != "restore":
        _pass_on_the_storage(job, tuned, taker)
    source.wrap(trainer, f"{source.helper(helper, trainer)}(", f"{extra})")


def _starts_ray_later(job: OldJob, tuner: Job) -> bool:
    driver = next(run for run, each in job.evidence.launches if each is tuner)
    return any(tuner.call and each.time > tuner.call.time for each in driver.calls("ray.init")[:1])


def _keys(tuner: Job) -> set[str]:
    keys: set[str] = set()
    for space in options_of(tuner.config):
        if type(space) is Dict:
            keys |= {key for key in space.slots if type(key) is str}
        if not is_none(space) and not (type(space) is Dict and space.is_fully_known):
            keys |= _TUNABLE
    if strays := sorted(keys - _TUNABLE):
        raise CannotFix(f'the space has "{strays[0]}", which the new trials would not pass on')
    return keys


def _keeps_some(tuner: Job) -> bool:
    """Whether Tune is told which checkpoints to keep. That is now the trainer's business."""
    makers = filter(None, (each.made_by for each in options_of(tuner.argument("run_config"))))
    given = (each.args.keywords.get("checkpoint_config") for each in (*makers, tuner.call) if each)
    return not all(map(is_none, given))


def _checkpoint_config(source: Source, taker: cst.Call | None) -> str:
    if taker is not None and last_word(taker) == "restore":
        return ""
    run_config = taker and argument_of(taker, "run_config")
    holder = run_config.value if run_config else taker
    if holder is not None and dotted_name(holder):
        return f", {source.rendered(holder)}.checkpoint_config"
    kept = argument_of(holder, "checkpoint_config") if isinstance(holder, cst.Call) else None
    if kept and (dotted_name(kept.value) or last_word(kept.value) == "CheckpointConfig"):
        return f", {source.rendered(kept.value)}"
    raise CannotFix("its checkpoint_config must go to the trainer, and is not written here")


def _pass_on_the_storage(job: OldJob, tuned: _Tuned, taker: cst.Call) -> None:
    """A Tuner with no run_config took its trainer's."""
    source, trainer = tuned.source, tuned.trainer
    jobs = (each for e in _trainers_in(job, trainer) for each in job.evidence.jobs_of(e))
    if argument_of(taker, "run_config") or all(is_none(e.argument("run_config")) for e in jobs):
        return
    name = dotted_name(trainer)
    if name is None or last_word(taker) == "run" or any(each.star for each in taker.args):
        raise CannotFix("the Tuner took its trainer's run_config, and now needs one of its own")
    settings = ", ".join(f"{each}={name}.run_config.{each}" for each in ("name", "storage_path"))
    source.add_keyword(taker, source.spelled(f"run_config=<ray.tune.RunConfig>({settings})", taker))


def _find_the_checkpoints(job: OldJob) -> None:
    calls = (e for run in job.evidence.runs for e in run.calls() if e.name.startswith("ray."))
    stops = any(not each.args.keywords.keys().isdisjoint(("stop", "scheduler")) for each in calls)
    helper = helpers.training_result(["stops"] if stops else [])
    names = ("checkpoint", "best_checkpoints", "get_best_checkpoint")
    for source, member in job.members(*names, "best_checkpoint", "get_last_checkpoint"):
        owner, origins = member.value, job.evidence.origins(member.value)
        analyses = (e for each in origins for e in (each, *owners_of(each, "best_trial", "trials")))
        is_unseen = job.evidence.is_a_mystery(owner) and NAMED_AS_A_RESULT.search(last_word(owner))
        if any(
            each.type_name.startswith(("ray.tune.run()", "ray.tune.Experim")) for each in analyses
        ):
            reason = "Tune is no longer given the checkpoints of a trainer"
            job.block(source, member, reason, examples.TRIALS_CHECKPOINT)
        elif member.attr.value in names and (is_unseen or any(map(is_trials_result, origins))):
            of_trainers = {not (e.run and e.run.frames) for e in _tuners_behind(job, origins)}
            if of_trainers == {True}:
                job.require_one_kind(source, member, is_result)
                source.wrap(owner, f"{source.helper(helper, owner)}(", ")")
            elif True in of_trainers:
                reason = "this may be the trial of a trainer, whose checkpoints Tune is not given"
                job.block(source, member, reason, examples.TRIALS_CHECKPOINT)


def _tuners_behind(job: OldJob, results: list[Value]) -> list[Job]:
    """All of them, if the results do not show which."""
    grids = [grid for each in results for grid in (each, *owners_of(each, "get_best_result"))]
    fitted = {tuner for grid in grids for tuner in owners_of(grid, "fit")}
    return [each for each in job.evidence.tuners if each.trainer in fitted] or job.evidence.tuners
