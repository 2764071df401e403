"""The reported metrics by which something chooses among a job's checkpoints or trials."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.ranking import wanted_metrics
from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.provenance import history, ingredients
from raylint.analysis.trace.runs import Job, Run
from raylint.analysis.trace.steps import Report
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import Dict, Unknown, Value, default_of, fixed, options_of
from raylint.source.parsing import Site

_FORWARDING_CALLBACK = "ray.tune.TuneReportCallback()"
_CHOOSERS = {
    "get_best_checkpoint": "checkpoints",
    **dict.fromkeys(("get_best_result", "get_best_trial", "get_best_config"), "trials"),
}


class Ranking(NamedTuple):
    job: Job
    """The job whose workers report the metric."""
    key: str
    subject: str
    site: Site
    value: Value


def rankings(run: Run, job: Job) -> Iterator[Ranking]:
    for ranking in _asked_of(run, job):
        if not job.is_tuning:
            yield ranking
            continue
        yield from (ranking._replace(job=each) for each in run.jobs if each.tuned_by is job)
        if job.run is None:
            continue
        for inner in job.run.jobs:
            for key in _passed_on(job.run, inner, ranking.key):
                yield ranking._replace(job=inner, key=key)


def _asked_of(run: Run, job: Job) -> Iterator[Ranking]:
    for wanted in wanted_metrics(run, job):
        subject = "trials" if wanted.keyword == "metric" else "checkpoints"
        yield Ranking(job, wanted.key, subject, wanted.config.site, wanted.value)
    for call in run.calls():
        if call.method in _CHOOSERS and _comes_from(call.receiver, job):
            metric = call.args.get("metric", 0)
            if metric is not None and type(key := fixed(default_of(metric))) is str:
                yield Ranking(job, key, _CHOOSERS[call.method], call.site, metric)


def _comes_from(result: Value | None, job: Job) -> bool:
    """Whether it is what the job's `fit()`, or `tune.run`, gave."""
    makers = (each.made_by for each in options_of(result))
    return result is job.trainer or any(c and c.receiver is job.trainer for c in makers)


def _passed_on(trial: Run, inner: Job, key: str) -> list[str]:
    """The keys of the metrics of a trial's own job that reach Tune under this key."""
    with trial.at(inner):
        settings = ingredients(options_of(inner.argument("run_config")))
        keys = [key for each in settings if each.type_name == _FORWARDING_CALLBACK]
    for report in trial.replay([step for step in trial.steps if type(step) is Report]):
        keys += _taken_from(trial, inner, report.metrics, key)
    with trial.timeline.at(trial.ended):
        return [*keys, *_taken_from(trial, inner, trial.result, key)]


def _taken_from(trial: Run, inner: Job, metrics: Value | None, key: str) -> Iterator[str]:
    if any(_is_metrics_of(each, inner) for each in options_of(metrics)):
        yield key
    for entry in entries_at(trial, metrics, key, trial.base):
        for part in history(entry):
            if type(part) is Unknown and part.how is How.SUBSCRIPT:
                name = fixed(part.inputs[-1])
                if type(name) is str and _is_metrics_of(part.inputs[0], inner):
                    yield name


def _is_metrics_of(value: Value, job: Job) -> bool:
    if type(value) is not Unknown or not value.is_from(How.ATTRIBUTE, "metrics"):
        return False
    return _comes_from(value.inputs[0], job)


def entries_at(run: Run, metrics: Value | None, key: str, path: Formula) -> list[Value]:
    """What a dict of metrics can hold under a key. Ray joins the keys of nested dicts with `/`."""
    found = []
    outer, _, inner = key.partition("/")
    for gate, each in cases_of(run, metrics, path):
        if type(each) is Dict and key in each.slots:
            found += [entry for _, entry in cases_of(run, each.slots[key], gate)]
        elif type(each) is Dict and inner:
            found += entries_at(run, each.slots.get(outer), inner, gate)
    return found
