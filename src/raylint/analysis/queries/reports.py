"""What a job reports, and whether the trace shows all of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from raylint.analysis.queries.cases import cases_of, evaluations
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.logic import RANK, Formula
from raylint.analysis.trace.paths import folder_of
from raylint.analysis.trace.provenance import inputs_of, reachable
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.signatures import underlying_function
from raylint.analysis.trace.steps import Call, Report
from raylint.analysis.trace.values import (
    MISSING,
    Api,
    Class,
    Dict,
    Function,
    Imported,
    Module,
    Obj,
    Partial,
    Scope,
    Seq,
    Unknown,
    Value,
    is_none,
    options_of,
)
from raylint.knowledge.checkpoints import REPORTING_CALLBACK
from raylint.knowledge.known import KNOWN, WELL_KNOWN
from raylint.knowledge.libraries.ray import REPORT_CALL, V1_REPORT_CALLS

_MAY_REPORT = re.compile(r"report|checkpoint|ckpt|callback|save|\b(train|fit|run)$", re.I)
_MODULE_METHODS = ("train", "save", "save_pretrained")


@once_per_run
def reports_of(run: Run) -> list[Report]:
    return [step for step in run.steps if type(step) is Report]


class ReportedFolder(NamedTuple):
    making: Call
    """The call that makes a checkpoint of it."""
    folder: Value
    path: Formula


def reported_folders(run: Run, report: Report) -> Iterator[ReportedFolder]:
    for condition, checkpoint in cases_of(run, report.checkpoint, report.path):
        for path, folder in cases_of(run, folder_of(checkpoint), condition):
            if checkpoint.made_by is not None:
                yield ReportedFolder(checkpoint.made_by, folder, path)


def uploads_as(report: Report, mode: str) -> bool:
    given = options_of(report.call.args.get("checkpoint_upload_mode", 3))
    return any(each.type_name.endswith(f"CheckpointUploadMode.{mode}") for each in given)


@once_per_run
def shows_every_report(run: Run) -> bool:
    """False if a callback, a library or code that was not followed may report as well."""
    return shows_its_own_reports(run) and not _has_reporting_callback(run)


@once_per_run
def shows_its_own_reports(run: Run) -> bool:
    """Whether nothing but Ray's callbacks may report where the trace does not show it."""
    if may_hide(run, _MAY_REPORT.pattern) or not run.frames or may_call_unseen(run, _REPORTS):
        return False
    calls, has_reports = run.calls(), bool(reports_of(run))
    # The `train` of what has parameters sets a mode, and its `save` writes weights.
    modules = {
        e for call in calls if call.method == "parameters" for e in options_of(call.receiver)
    }
    kinds = {each.type_name for each in modules} - {""}
    modules |= {e for call in calls for e in options_of(call.receiver) if e.type_name in kinds}
    return not any(
        is_foreign(call) and (not has_reports or _MAY_REPORT.search(call.name or call.method))
        for call in calls
        if call.method not in _MODULE_METHODS or modules.isdisjoint(options_of(call.receiver))
        if not (has_reports and _sets_a_mode(call))
    )


@once_per_run
def reporting_callbacks(run: Run) -> list[Value]:
    """Those of Ray's, and the classes of those, that something has been handed."""
    arguments = (value for call in run.calls() for value in call.args.values)
    given = {*reachable(arguments, inputs_of), *run.escaped}
    found = (each for each in given if type(each) in (Obj, Api))
    callbacks = (e for e in found if REPORTING_CALLBACK.fullmatch(e.type_name.removesuffix("()")))
    return sorted(callbacks, key=lambda each: each.made_by.time if each.made_by else 0)


def _sets_a_mode(call: Call) -> bool:
    """A bare `train()` on a pretrained model, which a trainer of some library is not."""
    makers = (each.made_by for each in options_of(call.receiver))
    is_loaded = all(each is not None and each.name.endswith(".from_pretrained") for each in makers)
    return call.method == "train" and not call.args.values and is_loaded


def _has_reporting_callback(run: Run) -> bool:
    values = [value for _, _, value in evaluations(run)]
    values += (capture.value for capture in (run.job.captures if run.job else ()))
    names = {option.type_name for value in values for option in options_of(value)}
    loops = {call.site for call in run.calls(*KNOWN.loops)}
    # Those that a framework's loop was seen to run have left their reports in the trace.
    is_followed = any(each.site in loops for each in reports_of(run))
    followed = tuple(KNOWN.report_callbacks) if is_followed else ()
    unseen = (name for name in names if not name.startswith(followed))
    return any(map(REPORTING_CALLBACK.match, unseen))


def is_foreign(call: Call) -> bool:
    """A call into a package that raylint knows nothing of, or of something that is unknown."""
    if type(call.callee) is not Api and type(call.callee) is not Unknown:
        return False
    if call.receiver is not None and "." not in call.receiver.type_name:
        return type(call.receiver) is Unknown and bool(_MAY_REPORT.fullmatch(call.method))
    return call.name.partition(".")[0] not in WELL_KNOWN


def may_call_unseen(run: Run, names: frozenset[str], unread_may: bool = True) -> bool:
    """Whether the project's code that a library was handed, and may run, leads to such a call.

    `unread_may` says whether a module that was imported, and never run, is taken to.
    """
    gaps, last_names = {gap.site for gap in run.gaps}, {n.rpartition(".")[2] for n in names}
    pending = [value for call in run.calls() if call.site in gaps for value in call.args.values]
    pending += run.escaped
    seen: set[object] = {frame.function.node for frame in run.frames if frame.function}
    while pending:
        current = pending.pop()
        if current in seen:
            continue
        seen.add(current)
        if (unread_may and isinstance(current, Imported | Module)) or current.type_name in names:
            return True
        if type(current) is Partial:
            pending.append(current.callee)
        elif type(current) is Obj and current.cls is not None:
            pending.append(current.cls)
        elif type(current) is Class:
            pending += (member for cls in current.lineage for member in cls.slots.values())
        elif type(current) is Function and current.node not in seen:
            words = words_in(current.node.body)
            if not last_names.isdisjoint(words):
                return True
            pending += filter(None, (_visible(current.scope, word) for word in words))
        else:
            pending += options_of(current)
    return False


_REPORTS = V1_REPORT_CALLS | {REPORT_CALL}


def _visible(scope: Scope | None, name: str) -> Value | None:
    while scope is not None and name not in scope.slots:
        scope = scope.parent
    return scope.slots[name] if scope is not None else None


def kept_reports(run: Run) -> list[Report]:
    """Those whose metrics may be stored with a checkpoint: their own, or another rank's."""
    reports = reports_of(run)
    own = [
        r for r in reports if not all(is_none(c) for _, c in cases_of(run, r.checkpoint, r.path))
    ]
    by_rank = [r for r in reports if run.logic.variance(r.path) & RANK]
    return [r for r in reports if r in own or (r in by_rank and not set(own).isdisjoint(by_rank))]


def reported_keys(run: Run, among: list[Report] | None = None) -> list[str] | None:
    """Every key that the run reports, nested ones as `outer/inner`; None if there may be more."""
    if not shows_every_report(run):
        return None
    with run.timeline.at(run.ended):
        found = [_keys_in(_trial_results(run))]
    for report in run.replay(reports_of(run) if among is None else among):
        args = report.call.args
        if args.get("validation") or args.get("validate_fn"):
            found.append(None)
        elif report.metrics is None:
            found.append(list(args.keywords))
        else:
            found.append(_keys_in(each for _, each in cases_of(run, report.metrics, report.path)))
    keys = (key for each in found for key in each or ())
    return None if None in found else list(dict.fromkeys(keys))


def may_hold(keys: list[str], wanted: str) -> bool:
    """A framework's key that ends in `*` stands for all that begin so."""
    if wanted in keys or wanted.startswith(tuple(key[:-1] for key in keys if key.endswith("*"))):
        return True
    # A value that is not known may be a dict, whose keys Ray joins to its own.
    return any(wanted.startswith(f"{key}/") for key in keys) and not any("/" in k for k in keys)


def _keys_in(dictionaries: Iterable[Value]) -> list[str] | None:
    keys: list[str] = []
    pending = [("", dictionary) for dictionary in dictionaries]
    while pending:
        prefix, dictionary = pending.pop(0)
        if type(dictionary) is not Dict or not dictionary.is_fully_known:
            return None
        for key, item in dictionary.slots.items():
            keys += [f"{prefix}{key}"] if options_of(item) else []
            nested = (each for each in options_of(item) if type(each) is Dict)
            pending += ((f"{prefix}{key}/", each) for each in nested if prefix.count("/") < 4)
    return keys


def _trial_results(run: Run) -> Iterator[Value]:
    """Tune also takes what a trainable returns or yields, and what its class's `step` returns."""
    if run.job is None or not run.job.is_tuning:
        return
    results = [run.result]
    if type(underlying_function(run.job.function)) is Class and run.result is MISSING:
        results = [f.result for f in run.frames if f.function and f.function.name == "step"]
    for result in (option for each in results for option in options_of(each)):
        items = result.slots.values() if type(result) is Seq else [result]
        yield from (option for item in items for option in options_of(item) if not is_none(option))
