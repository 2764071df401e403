"""Rewrites what the driver reads from a result."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.reports import reported_keys, reporting_callbacks, reports_of
from raylint.analysis.trace.logic import FALSE
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.values import Value, fixed, is_none
from raylint.knowledge.checkpoints import AUTOMATIC_METRICS
from raylint.knowledge.migration import REPORTS
from raylint.migration import examples, helpers
from raylint.migration.evidence import (
    is_result,
    is_trainer,
    is_trainers_result,
    is_trials_result,
    origins_of,
    owners_of,
)
from raylint.migration.job import OldJob, key_of, last_word, literal, only_value
from raylint.migration.settings import may_store_remotely
from raylint.migration.source import Source
from raylint.source.tree import walk

NAMED_AS_A_RESULT = re.compile(r"(?:^|_)(?:results?|res|best|r)$")
_STILL_ADDED = ("training_iteration", "time_total_s", "config")
"""The keys that Train V1 added to each report, and that the helper adds in its place."""
_CHANGED_MEMBERS = ("metrics", "metrics_dataframe", "log_dir", "config")
_FROM_A_TASK = re.compile(r"ray\.get\(|(?:concurrent\.futures|multiprocessing|joblib)\.")

_Needs = dict[cst.CSTNode, set[str]]
"""By a call of `fit`, what its result must have that V2's lacks."""


def migrate_results(job: OldJob) -> None:
    _migrate_folders(job)
    _check_hidden_reads(job)
    fits = {
        call: source
        for source, member in job.members("fit")
        if _is_a_trainer(job, source, member.value)
        if (call := source.names.call_of(member)) is not None
    }
    if not fits:
        return
    if any(_is_returned(source, call) for call, source in fits.items()):
        _check_results_of_tasks(job)
    needs: _Needs = defaultdict(set)
    _note_configs(job, list(fits), needs)
    _note_metrics(job, list(fits), needs)
    _note_added_keys(job, needs)
    for call, source in fits.items():
        if call in needs and isinstance(call.func, cst.Attribute):
            job.require_one_kind(source, call.func, is_trainer)
            own = {each for each, home in fits.items() if home is source}
            in_file = (needs[each] for each in needs if each in own)
            helper = helpers.fit_keeping_metrics(set().union(*in_file))
            source.call_on_receiver(call.func, source.helper(helper, call))


def _check_hidden_reads(job: OldJob) -> None:
    """Only a `fit()` and a member that are spelled out can be rewritten."""
    for source, member in job.members("fit"):
        is_trainers = _is_a_trainer(job, source, member.value)
        if is_trainers and not source.names.call_of(member) and any(job.members(*_CHANGED_MEMBERS)):
            reason = "fit is handed on as a value, so what is read of its result cannot be kept"
            job.block(source, member, reason, examples.FIT_IN_A_TASK)
    for source in (each for each in job.sources if "getattr" in each.names.words):
        for node in source.file.nodes:
            if type(node) is cst.Call and last_word(node) == "getattr" and len(node.args) > 1:
                owner, name = node.args[0].value, node.args[1].value
                names = {literal(name)} - {None} or set(map(fixed, job.evidence.values(name)))
                is_results = any(map(is_trainers_result, job.evidence.origins(owner)))
                if is_results and not names.isdisjoint((None, *_CHANGED_MEMBERS)):
                    reason = "a result's members have changed, and getattr() cannot be rewritten"
                    job.block(source, node, reason, examples.MEMBER_BY_NAME)


def _is_returned(source: Source, fit: cst.Call) -> bool:
    parent, function = source.file.parent(fit), source.file.enclosing(fit, cst.FunctionDef)
    if not isinstance(parent, cst.Assign) or function is None:
        return isinstance(parent, cst.Return | cst.Lambda)
    returned = (each.value for each in walk(function) if isinstance(each, cst.Return))
    return any(each and each.deep_equals(parent.targets[0].target) for each in returned)


def _check_results_of_tasks(job: OldJob) -> None:
    for source, member in job.members(*_CHANGED_MEMBERS):
        if any(_FROM_A_TASK.match(each.type_name) for each in job.evidence.origins(member.value)):
            reason = f"a result's {member.attr.value} has changed, and this task may return one"
            job.block(source, member, reason, examples.FIT_IN_A_TASK)


def _is_a_trainer(job: OldJob, source: Source, node: cst.CSTNode) -> bool:
    """A function that a pool or a task runs is not traced, though the trainer it names may be."""
    if not job.evidence.values(node) and (assignment := only_value(source, node)) is not None:
        node = assignment.value
    return any(map(is_trainer, job.evidence.origins(node)))


def _is_unseen_fit(job: OldJob, source: Source, node: cst.CSTNode) -> bool:
    if job.evidence.values(node):
        return False
    assignment = only_value(source, node)
    fit = assignment.value if assignment is not None else node
    if not isinstance(fit, cst.Call) or not isinstance(fit.func, cst.Attribute):
        return False
    return fit.func.attr.value == "fit" and _is_a_trainer(job, source, fit.func.value)


def _is_unseen_result(job: OldJob, source: Source, node: cst.CSTNode) -> bool:
    is_named_so = not job.evidence.values(node) and NAMED_AS_A_RESULT.search(last_word(node))
    return bool(is_named_so) or _is_unseen_fit(job, source, node)


def _fits_behind(values: list[Value]) -> list[cst.CSTNode]:
    results = (each for each in values if is_trainers_result(each))
    return [e.made_by.site.node for e in results if e.made_by and e.made_by.method == "fit"]


def _migrate_folders(job: OldJob) -> None:
    for source, member in job.members("log_dir"):
        owner = member.value
        is_named_so = "result" in last_word(owner) and job.evidence.is_a_mystery(owner)
        is_seen = any(map(is_result, job.evidence.origins(owner)))
        if is_named_so or is_seen or _is_unseen_fit(job, source, owner):
            job.require_one_kind(source, member, is_result)
            source.replace(member.attr, "path")
            if not _is_only_shown(source, member) and may_store_remotely(job):
                reason = "a run that is stored remotely no longer has a folder on the driver"
                job.block(source, member, reason, examples.LAYOUT)
            if not _is_only_text(source, member):
                source.wrap(member, source.spelled("<pathlib.Path>(", member), ")")
    # A trainer's result used to lie in a trial's folder, inside the run's.
    for source, member in job.members("parent", "parents"):
        if _is_a_runs_folder(job, member.value):
            if member.attr.value == "parent" and _is_just_the_folder(job, member.value):
                source.drop_member(member)
                job.has_unflagged_changes = True
            else:
                _refuse_climbing(job, source, member)
    for source in job.sources:
        for node in source.file.nodes if "dirname" in source.names.words else ():
            if type(node) is cst.Call and last_word(node) == "dirname" and len(node.args) == 1:
                if not _is_a_runs_folder(job, folder := node.args[0].value):
                    continue
                if _is_just_the_folder(job, folder):
                    source.replace(node.func, "str")
                    job.has_unflagged_changes = True
                else:
                    _refuse_climbing(job, source, node)


def _is_only_shown(source: Source, node: cst.CSTNode) -> bool:
    call = source.file.enclosing(node, cst.Call)
    return call is not None and last_word(call) in ("print", "info", "debug")


def _is_only_text(source: Source, node: cst.CSTNode) -> bool:
    parent = source.file.parent(node)
    call = source.file.parent(parent) if isinstance(parent, cst.Arg) else None
    takes_text = call is not None and last_word(call) in ("str", "print", "Path", "listdir", "join")
    return takes_text or isinstance(parent, cst.FormattedStringExpression)


def _is_a_runs_folder(job: OldJob, node: cst.CSTNode) -> bool:
    parts = (part for value in job.evidence.values(node) for part in history(value))
    return any(any(map(is_trainers_result, owners_of(e, "path", "log_dir"))) for e in parts)


def _is_just_the_folder(job: OldJob, node: cst.CSTNode) -> bool:
    if isinstance(node, cst.Call) and last_word(node) in ("Path", "str") and len(node.args) == 1:
        return _is_just_the_folder(job, node.args[0].value)
    names = ("log_dir", "path") if job.is_leaving_v1 else ("log_dir",)
    return isinstance(node, cst.Attribute) and node.attr.value in names


def _refuse_climbing(job: OldJob, source: Source, node: cst.CSTNode) -> None:
    reason = "a result's path is now the run's folder itself, and no longer a folder inside it"
    job.block(source, node, reason, examples.LAYOUT)


def _note_configs(job: OldJob, every_fit: list[cst.Call], needs: _Needs) -> None:
    """V1's `config` was an entry of the metrics."""
    for source, member in job.members("config"):
        origins = job.evidence.origins(member.value)
        fits = _fits_behind(origins)
        if not fits and (job.evidence.tuners or not _is_unseen_result(job, source, member.value)):
            continue
        job.require_one_kind(source, member, is_result)
        entry = source.file.parent(member)
        key = literal(key_of(entry)) if isinstance(entry, cst.Subscript) else None
        trainer = _trainer_variable(source, member.value)
        if key not in (None, "train_loop_config"):
            reason = 'a result no longer has a config, and only "train_loop_config" can be kept'
            job.block(source, member, reason, examples.RESULT_CONFIG)
        elif entry is not None and key and trainer and not any(map(is_trials_result, origins)):
            source.replace(entry, f"{trainer}.train_loop_config")
        elif source.file.enclosing(member, cst.FormattedString) is not None:
            outer = source.file.enclosing(member, cst.FormattedString)
            quote = "'" if outer is not None and '"' in outer.end else '"'
            source.replace(member.attr, f"metrics[{quote}config{quote}]")
            _add(needs, fits or list(every_fit), "config")
        else:
            source.replace(member.attr, f"metrics[{source.quoted('config')}]")
            _add(needs, fits or list(every_fit), "config")


def _add(needs: _Needs, fits: list[cst.CSTNode], need: str) -> None:
    for fit in fits:
        needs[fit].add(need)


def _trainer_variable(source: Source, result: cst.CSTNode) -> str | None:
    """`trainer`, where `result = trainer.fit()` and neither is ever anything else."""
    assignment = only_value(source, result)
    fit = assignment.value if assignment is not None else None
    if not isinstance(fit, cst.Call) or not isinstance(fit.func, cst.Attribute):
        return None
    trainer, names = fit.func.value, source.names
    if fit.func.attr.value != "fit" or not isinstance(trainer, cst.Name):
        return None
    is_the_same = names.bindings(trainer.value, result) == names.bindings(trainer.value, trainer)
    return trainer.value if is_the_same and only_value(source, trainer) else None


def _note_metrics(job: OldJob, every_fit: list[cst.Call], needs: _Needs) -> None:
    for source, member in job.members("metrics", "metrics_dataframe"):
        fits = _fits_behind(job.evidence.origins(member.value))
        if _is_unseen_result(job, source, member.value):
            fits = list(every_fit)
        is_set = isinstance(source.file.parent(member), cst.AssignTarget)
        if is_set:
            for fit in fits:
                needs.pop(fit, None)
            return
        if member.attr.value == "metrics":
            fits = [each for each in fits if _loses_reports(job, each)]
        _add(needs, fits, member.attr.value)
    for run in job.evidence.runs:
        shown = [e for call in run.calls("builtins.print") for e in call.args.positional]
        _add(needs, [each for each in _fits_behind(shown) if _loses_reports(job, each)], "metrics")


def _jobs_fitted(job: OldJob, fit: cst.CSTNode) -> list[Job]:
    receivers = filter(None, (call.receiver for call in job.evidence.calls(fit)))
    trainers = (each for receiver in receivers for each in origins_of(receiver))
    own = [each for trainer in trainers for each in job.evidence.jobs_of(trainer)]
    return own or job.evidence.trainers


def _loses_reports(job: OldJob, fit: cst.CSTNode) -> bool:
    for worker in filter(None, (each.run for each in _jobs_fitted(job, fit))):
        if not (reports_of(worker) or reporting_callbacks(worker)) or _has_unseen_report(job):
            return True
        for report in reports_of(worker):
            for path, checkpoint in cases_of(worker, report.checkpoint, report.path):
                if is_none(checkpoint) and worker.logic.on_lane(path, 0) != FALSE:
                    return True
    return False


def _has_unseen_report(job: OldJob) -> bool:
    uses = ((source, use) for source in job.sources for use in source.uses if use.dotted in REPORTS)
    return any(not job.evidence.runs_of(e.names.call_of(use.chain) or use.chain) for e, use in uses)


def _note_added_keys(job: OldJob, needs: _Needs) -> None:
    restores = any("restore" in source.names.words for source in job.sources)
    for source, node, owner, key in _keys_read(job):
        origins = job.evidence.origins(owner)
        kept = [e for each in origins for e in owners_of(each, "metrics", "metrics_dataframe")]
        ranked = [e for each in origins for e in owners_of(each, "best_checkpoints")]
        workers = (e.run for fit in _fits_behind(kept + ranked) for e in _jobs_fitted(job, fit))
        if all(run is None or key in (reported_keys(run) or ()) for run in workers):
            continue
        if key in _STILL_ADDED and not ranked and (key == "config" or not restores):
            _add(needs, _fits_behind(kept), key)
        else:
            reason = f'Train V2 does not add "{key}" to the metrics'
            job.block(source, node, reason, examples.ADDED_METRIC)


def _keys_read(job: OldJob) -> Iterator[tuple[Source, cst.CSTNode, cst.CSTNode, str]]:
    """Each `owner["key"]` and `owner.method("key")` whose key is one that V1 added."""
    for source, node, text in job.strings():
        if text in AUTOMATIC_METRICS or text.startswith("config/"):
            around = source.file.ancestors(node)
            reading = next((e for e in around if isinstance(e, cst.Subscript | cst.Call)), None)
            owner = reading.func if isinstance(reading, cst.Call) else reading
            if isinstance(owner, cst.Subscript | cst.Attribute):
                yield source, node, owner.value, text
