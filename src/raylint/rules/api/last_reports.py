"""Whether a trial gives Tune a result only when its work is done."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.queries.order import steps_after
from raylint.analysis.queries.reports import (
    reporting_callbacks,
    reports_of,
    shows_every_report,
    shows_its_own_reports,
)
from raylint.analysis.queries.visits import visits
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.signatures import underlying_function
from raylint.analysis.trace.steps import Call, Report
from raylint.analysis.trace.values import Class, Seq, is_none, options_of
from raylint.knowledge.checkpoints import METRICS_ONLY_CALLBACK
from raylint.source.parsing import Site

_TRAINING = ("fit", "partial_fit", "train", "backward", "step")


def relayed_run(trial: Run) -> Run:
    """The workers of a trial's one trainer, if Ray's callback passes their reports on to Tune."""
    if len(trial.jobs) != 1 or reports_of(trial) or not shows_its_own_reports(trial):
        return trial
    inner, callbacks = trial.jobs[0], reporting_callbacks(trial)
    is_relayed = any(each.type_name.startswith(METRICS_ONLY_CALLBACK) for each in callbacks)
    is_once = inner.call is not None and not inner.call.context.loops
    return inner.run if inner.run is not None and is_relayed and is_once else trial


def only_result(run: Run) -> Site | None:
    """The report, or the `return`, before which all the training is done."""
    is_class = run.job is not None and type(underlying_function(run.job.function)) is Class
    results = options_of(run.result)
    if is_class or Seq in map(type, results) or not shows_every_report(run):
        return None
    reports = reports_of(run)
    if reports:
        return reports[-1].site if all(_is_at_the_end(run, each) for each in reports) else None
    if run.job is None or not run.job.is_tuning or all(map(is_none, results)):
        return None
    returns = [each.site for each in visits(run, cst.Return) if each.frame is run.frames[0]]
    return returns[-1] if returns else None


def _is_at_the_end(run: Run, report: Report) -> bool:
    later = (
        each for each in steps_after(run, report) if run.logic.possible(each.path, report.path)
    )
    return not report.context.loops and not any(
        type(each) is Report
        or each.context.loops
        or (type(each) is Call and (each.method or each.name.rpartition(".")[2]) in _TRAINING)
        for each in later
    )
