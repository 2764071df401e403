"""Whether a job hands checkpoints to Ray."""

from __future__ import annotations

from collections.abc import Iterator

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.reports import reporting_callbacks, reports_of, shows_its_own_reports
from raylint.analysis.trace.defaults import is_stated
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.signatures import underlying_function
from raylint.analysis.trace.steps import Call, Report
from raylint.analysis.trace.values import (
    NONE,
    Class,
    Obj,
    Value,
    default_of,
    fixed,
    is_none,
    options_of,
)
from raylint.knowledge.checkpoints import METRICS_ONLY_CALLBACK
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.transformers import SAVE_HOOK, SAVE_STRATEGY, TRAINERS
from raylint.source.parsing import Site

_OLDER_WAYS = ("ray.tune.checkpoint_dir", "ray.train.save_checkpoint")


def is_trainable_class(job: Job) -> bool:
    return job.is_tuning and type(underlying_function(job.function)) is Class


def checkpoint_sites(run: Run) -> Iterator[Site]:
    """The reports that carry a checkpoint, and the callbacks that make such reports."""
    yield from (report.site for report in reports_of(run) if carries_checkpoint(run, report))
    yield from (call.site for call in run.calls(*_OLDER_WAYS))
    yield from (each.site for each in unfollowed_savers(run) if each.site is not None)


def never_reports_a_checkpoint(job: Job) -> bool:
    run = job.run
    if run is None or is_trainable_class(job) or not shows_its_own_reports(run):
        return False
    return not unfollowed_savers(run) and next(checkpoint_sites(run), None) is None


def unfollowed_savers(run: Run) -> list[Value]:
    """Ray's callbacks that may report a checkpoint, and whose reports are not in the trace."""
    loops = {call.site for call in run.calls(*KNOWN.loops)}
    is_followed = any(each.site in loops for each in reports_of(run))
    return [
        each
        for each in reporting_callbacks(run)
        if not (is_followed and each.type_name.removesuffix("()") in KNOWN.report_callbacks)
        if not _is_only_for_metrics(each)
    ]


def _is_only_for_metrics(callback: Value) -> bool:
    saves = callback.made_by.args.keywords.get("save_checkpoints") if callback.made_by else None
    return callback.type_name.startswith(METRICS_ONLY_CALLBACK) or fixed(saves) is False


def carries_checkpoint(run: Run, report: Report) -> bool:
    checkpoints = (each for _, each in cases_of(run, report.checkpoint, report.path))
    return not all(map(is_none, checkpoints)) and switch_against(run, report) is None


def switch_against(run: Run, report: Report) -> tuple[Call, Value] | None:
    """The arguments, and their strategy, that keep a trainer from the hook that reports."""
    loops = {call.site: call for call in run.calls(*KNOWN.loops)}
    for step in report.stack():
        function = step.frame.function
        is_in_hook = function is not None and function.name == SAVE_HOOK
        entry = step.frame.call if is_in_hook else step if step is report else None
        loop = loops.get(entry.site) if entry is not None else None
        if loop is not None and loop.receiver is not None:
            # A callback of the project's may ask for a save whatever the strategy.
            is_forced = any("should_save" in each.scope.file.text for each in run.frames)
            return None if is_forced else saves_never(run, loop)
    return None


def saves_never(run: Run, loop: Call) -> tuple[Call, Value] | None:
    arguments = training_arguments(loop)
    if arguments is None or arguments.made_by is None:
        return None
    with run.at(loop):
        strategy = arguments.slots.get(SAVE_STRATEGY) or arguments.made_by.args.get(SAVE_STRATEGY)
    is_off = strategy is not None and all(map(_means_never, options_of(strategy)))
    return (arguments.made_by, strategy) if strategy is not None and is_off else None


def training_arguments(loop: Call) -> Obj | None:
    trainer = loop.receiver
    if trainer is None or trainer.type_name not in TRAINERS or trainer.made_by is None:
        return None
    arguments = trainer.made_by.args.get("args", 1) or NONE
    is_plain = type(arguments) is Obj and arguments.cls is None
    return arguments if type(arguments) is Obj and is_plain else None


def _means_never(strategy: Value) -> bool:
    is_named = fixed(default_of(strategy)) == "no" and is_stated(strategy)
    return is_named or strategy.type_name.endswith("Strategy.NO")
