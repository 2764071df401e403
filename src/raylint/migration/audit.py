"""What no rule reports, though a job that relies on it would not run as it did."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable

import libcst as cst

from raylint.analysis.queries.reports import reported_keys, reporting_callbacks, reports_of
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Job
from raylint.analysis.trace.signatures import function_behind
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Const, Function, Obj, fixed, is_none, options_of
from raylint.findings import Related
from raylint.knowledge.checkpoints import AUTOMATIC_METRICS
from raylint.knowledge.migration import CHECKPOINT_GETTERS
from raylint.migration import examples
from raylint.migration.evidence import origins_of, storage_of
from raylint.migration.job import OldJob, last_word
from raylint.source.parsing import Site
from raylint.source.tree import walk

_PRIVATE = re.compile(r"ray\.(?:air|train|tune)\.(?:\w+\.)*_[a-z]")
_V1_HOOKS = ("setup", "training_loop", "preprocess_datasets", "_validate_attributes", "_report")
_OLD_LAYOUT = re.compile(
    r"checkpoint_(?:000\d*|%0?6d)|(?:^|/)rank_0(?:/|$)|Trainer_\*|trainer\.pkl|dict_checkpoint\.pkl"
)
_WRITING = re.compile(
    r"""["'][wa]b?["']|\b(?:save|to_csv|to_json|to_directory|makedirs|write_text)\("""
)
_NEW_EACH_TIME = re.compile(r"(?:tempfile|uuid|time|datetime|random)\.")
_TUNES_FILES = re.compile(r"(?:^|/)(?:progress\.csv|result\.json|params\.(?:json|pkl))$")


def audit(job: OldJob) -> None:
    for source in job.sources:
        for imported in source.names.imports.values():
            if _PRIVATE.match(imported.loaded):
                reason = f"{imported.loaded} is private, so raylint cannot tell what became of it"
                job.block(source, imported.alias, reason, examples.PRIVATE)
    _check_layout(job)
    _check_handlers(job)
    _check_run_names(job)
    _check_default_names(job)
    for _, launched in job.evidence.launches:
        _check_function(job, launched)
        _check_subclass(job, launched)
        _check_ranking(job, launched)
        if not launched.is_tuning:
            _caution(job, launched)


def _block(job: OldJob, site: Site, reason: str, example: examples.Example) -> None:
    job.block(job.source_of(site), site.node, reason, example)


def _check_layout(job: OldJob) -> None:
    trainers = job.evidence.trainers
    is_untuned = trainers and not job.evidence.tuners
    for source, node, text in job.strings() if trainers or job.reads_dicts else ():
        found = _OLD_LAYOUT.search(text) or (is_untuned and _TUNES_FILES.search(text))
        calls = (each for each in source.file.ancestors(node) if isinstance(each, cst.Call))
        if found and not any(_WRITING.search(source.source(each)) for each in calls):
            reason = f"Train V2 lays a run's folder out anew, with no `{found[0].lstrip('/')}`"
            job.block(source, node, reason, examples.LAYOUT)


def _check_handlers(job: OldJob) -> None:
    for source, member in job.members("__cause__"):
        handler = source.file.enclosing(member, cst.ExceptHandler)
        caught = walk(handler.type) if handler is not None and handler.type else ()
        if any(last_word(each) == "TrainingFailedError" for each in caught):
            reason = "Train V2's error has its workers' errors in worker_failures, and no cause"
            job.block(source, member, reason, examples.CAUSE)


def _check_run_names(job: OldJob) -> None:
    """V1 gave each fit a folder of its own. V2 goes on from whatever the run's folder holds."""
    for run in () if _means_to_resume(job) else job.evidence.runs:
        fits: dict[Hashable, list[tuple[Job, int]]] = defaultdict(list)
        for call in (each for each in run.calls() if each.method == "fit" and each.receiver):
            for launched in job.evidence.jobs_of(call.receiver or Const(None))[:1]:
                if (folder := _folder_of(launched)) is None:
                    continue
                earlier = any(run.logic.possible(path, call.path) for _, path in fits[folder])
                if earlier or (
                    call.context.loops and _is_fixed(launched, call.context.loops[-1].serial)
                ):
                    reason = "an earlier fit has the same name and storage, and V2 would resume it"
                    _block(job, call.site, reason, examples.RUN_NAME)
                fits[folder].append((launched, call.path))


def _check_default_names(job: OldJob) -> None:
    """V1 named a run at its fit. V2 names it by the second in which its config is built."""
    blocked = {each.site.node for each in job.obstacles}
    for run in () if _means_to_resume(job) else job.evidence.runs:
        fits: dict[Hashable, list[Call]] = defaultdict(list)
        for call in (each for each in run.calls() if each.method == "fit"):
            trainers = origins_of(call.receiver or Const(None))
            launches = (each for trainer in trainers for each in job.evidence.jobs_of(trainer))
            for named_at, storage in filter(None, map(_default_naming, launches)):
                earlier = (e for e in fits[storage] if e is not call and named_at < e.time)
                is_repeated = any(named_at < loop.serial for loop in call.context.loops)
                if call.site.node not in blocked and (
                    is_repeated or any(run.logic.possible(e.path, call.path) for e in earlier)
                ):
                    reason = (
                        "V2 names a run by the second in which it is built, "
                        "so this fit may resume an earlier one"
                    )
                    _block(job, call.site, reason, examples.DEFAULT_NAME)
                    blocked.add(call.site.node)
                fits[storage].append(call)


def _default_naming(launched: Job) -> tuple[int, Hashable] | None:
    """When a run that has no name and may save checkpoints gets one, and where it is stored."""
    worker, config = launched.run, launched.argument("run_config")
    if worker is None or type(launched.trainer) is not Obj:
        return None
    if all(is_none(e.checkpoint) for e in reports_of(worker)) and not reporting_callbacks(worker):
        return None
    if is_none(config):
        return launched.trainer.serial, None
    if type(config) is not Obj or config.made_by is None or "name" in config.slots:
        return None
    given, storage = config.made_by.args, storage_of(config.made_by)
    return (config.serial, storage and storage.term) if is_none(given.get("name", 0)) else None


def _folder_of(launched: Job) -> Hashable | None:
    config = launched.argument("run_config")
    if type(config) is not Obj or config.made_by is None or "name" in config.slots:
        return None
    storage = storage_of(config.made_by)
    name = config.made_by.args.get("name", 0)
    if is_none(name):
        return config
    maker = storage.made_by if storage is not None else None
    return (name and name.term), maker or (storage and storage.term)


def _is_fixed(launched: Job, loop_began: int) -> bool:
    """Whether its folder is the same in each pass of a loop."""
    config = launched.argument("run_config")
    if type(config) is not Obj or config.made_by is None:
        return False
    given, storage = config.made_by.args.keywords, storage_of(config.made_by)
    made_before = storage is not None and storage.made_by and storage.made_by.time < loop_began
    is_same_storage = storage is None or type(storage) is Const or bool(made_before)
    return config.serial < loop_began or (bool(fixed(given.get("name"))) and is_same_storage)


def _check_function(job: OldJob, launched: Job) -> None:
    function: Function | None = function_behind(launched.function)
    if function is None:
        return
    site, params = Site(function.scope.file, function.node), function.node.params.params
    if launched.is_tuning and any(each.name.value == "checkpoint_dir" for each in params):
        reason = "Tune refuses a function that takes a checkpoint_dir"
        _block(job, site, reason, examples.TRIAL_FOLDER)
    is_dropped = launched.run is not None and launched.given_config is None
    is_optional = bool(params) and params[0].default is not None
    if (
        is_dropped
        and is_optional
        and launched.function is function
        and not is_none(launched.config)
    ):
        reason = "Ray no longer passes the config to a parameter that has a default"
        _block(job, site, reason, examples.OPTIONAL_CONFIG)


def _check_subclass(job: OldJob, launched: Job) -> None:
    cls = launched.trainer.cls if type(launched.trainer) is Obj else None
    for owner in cls.lineage if cls is not None and not launched.is_tuning else ():
        for hook in (each for each in _V1_HOOKS if each in owner.slots):
            reason = f"a Train V2 trainer never calls {hook}()"
            _block(job, Site(owner.scope.file, owner.node), reason, examples.SUBCLASS)


def _check_ranking(job: OldJob, launched: Job) -> None:
    """V2 ranks checkpoints by what the workers report, and adds nothing to that."""
    if launched.is_tuning or launched.run is None:
        return
    for holder in (launched, launched.tuned_by):
        config = holder and holder.argument("run_config")
        kept = config and config.made_by and config.made_by.args.keywords.get("checkpoint_config")
        if kept and kept.made_by:
            key = fixed(kept.made_by.args.get("checkpoint_score_attribute", 1))
            if key in AUTOMATIC_METRICS and key not in (reported_keys(launched.run) or ()):
                reason = f'checkpoints are ranked by "{key}", which Train V2 does not add'
                _block(job, kept.made_by.site, reason, examples.ADDED_METRIC)


def _caution(job: OldJob, launched: Job) -> None:
    config, start = (launched.argument(name) for name in ("run_config", "resume_from_checkpoint"))
    made = config.made_by if config is not None and launched.tuned_by is None else None
    if made is not None and launched.run is not None and launched.run.calls(*CHECKPOINT_GETTERS):
        given = made.args.keywords
        place = (given.get(each) for each in ("name", "storage_path", "local_dir"))
        makers = (part.made_by for each in place if each for part in history(each))
        is_new = any(each and _NEW_EACH_TIME.match(each.name) for each in makers)
        if not is_none(made.args.get("name", 0)) and not is_new and not _means_to_resume(job):
            caution = "a second run with this name now resumes the first, and does not start anew"
            job.cautions.append(Related(made.site.span, caution))
    for saved in (each.made_by for each in options_of(start) if each.made_by is not None):
        if saved.name.endswith(
            (".from_dict", ".from_directory", ".from_state_dict", ".from_model")
        ):
            caution = (
                "a checkpoint is no longer sent along, so every node must see this one's folder"
            )
            job.cautions.append(Related(saved.site.span, caution))


def _means_to_resume(job: OldJob) -> bool:
    return any("can_restore" in source.names.words for source in job.sources)
