"""The places where a driver says that the highest value of a metric is the best."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.cases import evaluations
from raylint.analysis.queries.configs import Config, class_name, configs_at, is_flat
from raylint.analysis.trace.defaults import is_stated
from raylint.analysis.trace.logic import FALSE, Formula
from raylint.analysis.trace.runs import Job, Program, Run
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Unknown, Value, default_of, fixed, is_none
from raylint.knowledge.checkpoints import SCORE_ATTRIBUTE, SCORE_ORDER
from raylint.rules.checkpoints.origins import job_of_result, result_member

_CHOOSERS = ("get_best_result", "get_best_trial", "get_best_config", "get_best_checkpoint")


class Direction(NamedTuple):
    config: Config
    keyword: str
    position: int | None
    order: Value
    """None if it is left at Ray's default."""
    metric: Value
    outcome: str

    @property
    def key(self) -> str:
        return str(fixed(default_of(self.metric)))


def maximised_metrics(program: Program, run: Run, job: Job) -> Iterator[Direction]:
    found = [*_of_checkpoints(program, run, job), *_of_trials(run, job)]
    for each in [*found, *_of_results(program, run, job)]:
        is_default = is_none(each.order) and each.keyword == SCORE_ORDER.name
        is_max = fixed(default_of(each.order)) == "max" and is_stated(each.order)
        is_known = type(fixed(default_of(each.metric))) is str and is_stated(each.metric)
        has_default = Unknown in (type(each.order), type(each.metric))
        is_reached = not has_default or run.logic.by_default(each.config.path) != FALSE
        if (is_default or is_max) and is_known and is_reached:
            yield each


def _directions(
    run: Run,
    config: Config,
    mode: tuple[str, int | None],
    metrics: list[tuple[Formula, Value]],
    outcome: str,
) -> Iterator[Direction]:
    for path, metric in metrics:
        both = config._replace(path=run.logic.both(config.path, path))
        for where, order in both.setting(run, *mode) if both.path != FALSE else ():
            yield Direction(both._replace(path=where), *mode, order, metric, outcome)


def ranks_taken(program: Program, run: Run, job: Job) -> set[object]:
    """The constant indices into the result's `best_checkpoints`, with None for any other."""
    values = (value for _, _, value in evaluations(run) if type(value) is Unknown)
    return {
        fixed(value.inputs[1])
        for value in values
        if value.how is How.SUBSCRIPT and len(value.inputs) == 2
        if result_member(program, value.inputs[0]) == (job, "best_checkpoints")
    }


def _of_checkpoints(program: Program, run: Run, job: Job) -> Iterator[Direction]:
    for config in configs_at(run, job, "run_config", "checkpoint_config"):
        limits = config.setting(run, "num_to_keep", 0)
        deletes = run.logic.any_of(path for path, limit in limits if _is_a_limit(limit))
        outcome = "those with the highest loss are kept and the best are deleted"
        if deletes != FALSE:
            config = config._replace(path=deletes)
        # The list ends with what Ray takes for the best, so its first has the lowest loss.
        elif ranks_taken(program, run, job) - {0}:
            outcome = "best_checkpoints ends with the highest loss"
        else:
            continue
        metrics = config.setting(run, *SCORE_ATTRIBUTE)
        yield from _directions(run, config, SCORE_ORDER, metrics, outcome)


def _is_a_limit(limit: Value) -> bool:
    return not is_none(default_of(limit) or limit)


def _of_trials(run: Run, job: Job) -> Iterator[Direction]:
    for search in configs_at(run, job, "tune_config") if job.is_tuning else ():
        # `TuneConfig` takes the mode first.
        mode_at, metric_at = (None, None) if is_flat(job) else (0, 1)
        metrics = search.setting(run, "metric", metric_at)
        outcome = "Tune takes the trial with the highest loss for the best"
        yield from _directions(run, search, ("mode", mode_at), metrics, outcome)
        for part in (*search.inner(run, "scheduler"), *search.inner(run, "search_alg")):
            own = [each for each in part.setting(run, "metric") if not is_none(each[1])]
            outcome = f"{class_name(part)} favours the trials with the highest loss"
            yield from _directions(run, part, ("mode", None), own or metrics, outcome)


def choices_of(program: Program, run: Run, job: Job) -> Iterator[Direction]:
    """Each call that picks from the job's results. What it leaves out, it takes from the job."""
    for call in run.calls():
        if call.method not in _CHOOSERS or call.receiver is None:
            continue
        if job_of_result(program, call.receiver) is job:
            # That of `tune.run` takes a trial first.
            first = int(is_flat(job) and call.method == "get_best_checkpoint")
            asking = Config(call, call.path)
            metrics = asking.setting(run, "metric", first)
            outcome = f"{call.method}() gives the one with the highest loss"
            yield from _directions(run, asking, ("mode", first + 1), metrics, outcome)


def _of_results(program: Program, run: Run, job: Job) -> Iterator[Direction]:
    """A driver that also picks the lowest value asks for the worst on purpose."""
    choices, trials = list(choices_of(program, run, job)), list(_of_trials(run, job))
    lowest = set()
    for choice in choices:
        for search in trials[:1] or [choice]:
            order = search.order if is_none(choice.order) else choice.order
            if fixed(default_of(order)) == "min":
                lowest.add(search.key if is_none(choice.metric) else choice.key)
    return (each for each in choices if each.key not in lowest)
