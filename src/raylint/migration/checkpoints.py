"""Rewrites the checkpoints that held a dict or a model as checkpoints that hold a folder."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.ranks import lanes_reaching
from raylint.analysis.queries.reports import reports_of
from raylint.analysis.syntax.lexical import Use
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.values import is_none
from raylint.fixing.plan import CannotFix
from raylint.knowledge.migration import LOST_CHECKPOINT_METHODS
from raylint.migration import examples, helpers
from raylint.migration.contents import check_late_changes, check_pickling, is_changed
from raylint.migration.evidence import is_checkpoint
from raylint.migration.job import OldJob, argument_of, last_word
from raylint.migration.results import NAMED_AS_A_RESULT
from raylint.migration.source import Source

_CLASS = re.compile(
    r"(ray\.(?:(?:air|ml)(?:\.checkpoint)?|train|tune)\.Checkpoint"
    r"|ray\.train\.torch(?:\.torch_checkpoint)?\.TorchCheckpoint)(?:\.(\w+).*)?"
)
_NAMED_AS_ONE = re.compile(r"(?:^|_)(?:checkpoint|ckpt|chkpt)s?$", re.IGNORECASE)
_MODEL_SAVERS = {"from_state_dict": "state_dict", "from_model": "model"}
_CHECKPOINT_SPELLINGS = ("checkpoint", "ckpt", r"checkpoint\(\)", r"ckpt\(\)")
_USES_DICTS = (
    r"Checkpoint\.from_(?:dict|checkpoint)\(",
    *(rf"\.to_dict\((?<=(?i:{name})\.to_dict\()" for name in _CHECKPOINT_SPELLINGS),
    r"def _(?:checkpoint_(?:to|from)_dict|model_from_checkpoint)",
)
_USES_TORCH = r"\b(?:import|from) (?:torch|\w*lightning|transformers|accelerate)\b|TorchCheckpoint"


def migrate_checkpoints(job: OldJob) -> None:
    uses = [
        (source, use, found[1], found[2] or "")
        for source in job.sources
        for use in source.uses
        if (found := _CLASS.fullmatch(use.dotted))
    ]
    readers = list(_on_checkpoints(job, "to_dict", "get_model"))
    if not uses and not readers and not any(_on_checkpoints(job, "uri")):
        return
    # A TorchCheckpoint of Ray 2.7 or later is a folder already, and other code may open it.
    holds_dicts = any(_needs_a_dict(job, member) for _, member in readers) or any(
        method in ("from_dict", "from_checkpoint") for *_, method in uses
    )
    holds_dicts = holds_dicts or job.project_has(*_USES_DICTS)
    writers = [
        (source, use)
        for source, use, _, method in uses
        if method == "from_dict" or (method in _MODEL_SAVERS and holds_dicts)
    ]
    job.saves_dicts = bool(writers)
    for source, use, cls, method in uses:
        with job.or_block(source, use.chain, examples.CHECKPOINT_WRITING):
            if (source, use) in writers:
                own = [each for where, each in writers if where is source]
                _write_a_dict(source, use, method, _writer(job, source, own))
                check_late_changes(job, source, use.chain)
            elif holds_dicts or not cls.endswith(".TorchCheckpoint"):
                _move(job, source, use, cls, method)
    for source, member in readers if holds_dicts else ():
        with job.or_block(source, member, examples.CHECKPOINT_FILES):
            _read_a_dict(job, source, member)
    _migrate_other_members(job)
    if writers:
        check_pickling(job)
    if job.is_for_air or writers:
        _keep_rank_zeros(job)


def _keep_rank_zeros(job: OldJob) -> None:
    """The ranks' files have the same names, so they would overwrite one another."""
    sites = {
        report.call.site: None
        for trainer in job.evidence.trainers
        if (worker := trainer.run) is not None and trainer.has_several_workers
        for report in reports_of(worker)
        for path, checkpoint in cases_of(worker, report.checkpoint, report.path)
        if not is_none(checkpoint) and any(lanes_reaching(worker, path))
    }
    for site in sites:
        source, call = job.source_of(site), site.node
        if isinstance(call, cst.Call) and (given := argument_of(call, "checkpoint", 1)):
            source.wrap(given.value, f"{source.helper(helpers.FROM_RANK_ZERO, call)}(", ")")


def _on_checkpoints(job: OldJob, *names: str) -> Iterator[tuple[Source, cst.Attribute]]:
    for source, member in job.members(*names):
        owner = member.value
        is_named_so = _NAMED_AS_ONE.search(last_word(owner)) or _is_annotated_so(source, owner)
        if any(map(is_checkpoint, job.evidence.origins(owner))) or (
            is_named_so and job.evidence.is_a_mystery(owner)
        ):
            yield source, member


def _is_annotated_so(source: Source, name: cst.CSTNode) -> bool:
    bindings = source.names.bindings(name.value, name) if isinstance(name, cst.Name) else []
    around = (node for each in bindings for node in (each, source.file.parent(each)))
    annotations = filter(None, (getattr(each, "annotation", None) for each in around))
    return any(re.search(r"\b(?:Torch)?Checkpoint\b", source.source(e)) for e in annotations)


def _needs_a_dict(job: OldJob, member: cst.Attribute) -> bool:
    origins = job.evidence.origins(member.value)
    is_torchs = bool(origins) and all("TorchCheckpoint" in each.type_name for each in origins)
    return member.attr.value == "to_dict" or not is_torchs


def _checkpoint_class(job: OldJob) -> str:
    is_tunes = job.evidence.tuners and not job.evidence.trainers
    return f"ray.{'tune' if is_tunes else 'train'}.Checkpoint"


def _format(job: OldJob) -> list[str]:
    """One for the whole project, since one script reads what another has saved."""
    return ["torch"] if job.project_has(_USES_TORCH) else []


def _writer(job: OldJob, source: Source, uses: list[Use]) -> helpers.Helper:
    options = _format(job)
    calls = [source.names.call_of(use.chain) or use.chain for use in uses]
    runs = [[run for run, _ in job.evidence.runs_of(call)] for call in calls]
    has_torch_workers = any(each.is_torchs for each in job.evidence.trainers)
    is_in_worker = any(not each or any(run.side is Side.WORKER for run in each) for each in runs)
    has_a_model = job.project_has(r"prepare_model|DataParallel|state_dict|\.prepare\(")
    if (
        options
        and has_a_model
        and is_in_worker
        and (has_torch_workers or not job.evidence.launches)
    ):
        options.append("unwraps")
    # A driver may hand its checkpoint to another process, and then forget it.
    if not any(run.side is Side.DRIVER for each in runs for run in each):
        options.append("tidies")
    return helpers.checkpoint_from_dict(options, _checkpoint_class(job))


def _write_a_dict(source: Source, use: Use, method: str, writer: helpers.Helper) -> None:
    if method in _MODEL_SAVERS:
        call = source.names.call_of(use.chain)
        saved = argument_of(call, _MODEL_SAVERS[method], 0) if call else None
        if call is None or saved is None or len(call.args) > 1:
            raise CannotFix("a checkpoint no longer holds a preprocessor beside its model")
        if source.file.enclosing(call, cst.FormattedString):
            raise CannotFix("the call is inside an f-string")
        _drop_keyword(source, saved)
        source.wrap(saved.value, f"{{{source.quoted('model')}: ", "}")
    source.replace_use(use, source.helper(writer, use.chain))


def _drop_keyword(source: Source, argument: cst.Arg) -> None:
    start, end = source.file.extent(argument)[0], source.file.outer_extent(argument.value)[0]
    if start < end:
        source.replace_text(start, end, "")


def _move(job: OldJob, source: Source, use: Use, cls: str, method: str) -> None:
    call, new = source.names.call_of(use.chain), _checkpoint_class(job)
    only = call.args[0] if call is not None and len(call.args) == 1 else None
    if method == "from_checkpoint" and call is not None and only is not None:
        source.spelling.retire(use.name)
        (start, end), (first, last) = source.file.extent(call), source.file.outer_extent(only.value)
        is_tight = isinstance(only.value, cst.Name | cst.Attribute | cst.Call | cst.Subscript)
        source.replace_text(start, first, "" if is_tight else "(")
        source.replace_text(last, end, "" if is_tight else ")")
    elif method == "from_uri" and only is not None:
        _drop_keyword(source, only)
        source.rename(use, use.dotted, new)
    elif method in LOST_CHECKPOINT_METHODS:
        raise CannotFix(f"a checkpoint is now a folder, and has no {method}()")
    elif cls not in ("ray.train.Checkpoint", "ray.tune.Checkpoint"):
        if (
            not method
            and only is not None
            and last_word(only.keyword or only) in ("local_path", "uri")
        ):
            _drop_keyword(source, only)
        source.rename(use, cls, new)


def _read_a_dict(job: OldJob, source: Source, member: cst.Attribute) -> None:
    call, name = source.names.call_of(member), member.attr.value
    origins = job.evidence.origins(member.value)
    if not any(map(is_checkpoint, origins)) and _may_be_a_setting(member.value):
        raise CannotFix(f"{name}() is gone from Ray's checkpoints, and this may be one")
    if call is None:
        raise CannotFix(f"{name} is handed on as a value")
    job.reads_dicts = True
    if name == "to_dict" and is_changed(source, call):
        reason = "a checkpoint's dict is now read from its folder, so this would change only a copy"
        job.block(source, member, reason, examples.CHANGED_COPY)
    job.require_one_kind(source, member, is_checkpoint)
    if not job.saves_dicts and not job.project_has(r"def _checkpoint_from_dict"):
        raise CannotFix(f"{name}() is gone, and no code here saves its checkpoints as dicts")
    if name == "get_model" and not _format(job):
        raise CannotFix("get_model() is gone, and only torch's models can be loaded for you")
    is_dict = name == "to_dict"
    reader = helpers.checkpoint_to_dict(_format(job)) if is_dict else helpers.MODEL_FROM_CHECKPOINT
    source.call_on_receiver(member, source.helper(reader, member))


def _may_be_a_setting(node: cst.CSTNode) -> bool:
    """`config.checkpoint` may be a section of a config, which has a `to_dict` too."""
    holder = last_word(node.value) if isinstance(node, cst.Attribute | cst.Subscript) else "self"
    return holder != "self" and not NAMED_AS_A_RESULT.search(holder)


def _migrate_other_members(job: OldJob) -> None:
    lost = LOST_CHECKPOINT_METHODS - {"to_dict"} | {"_data_dict", "_uri"}
    for source, member in _on_checkpoints(job, "uri", "_local_path", *lost):
        name = member.attr.value
        is_seen = any(map(is_checkpoint, job.evidence.origins(member.value)))
        if is_seen and name in ("uri", "_local_path"):
            job.require_one_kind(source, member, is_checkpoint)
        if name == "uri" and (is_seen or not job.evidence.values(member.value)):
            source.call_on_receiver(member, source.helper(helpers.CHECKPOINT_URI, member))
        elif name == "_local_path":
            source.replace(member.attr, "path")
        elif name != "uri":
            reason = f"a checkpoint is now a folder, and has no {name}"
            job.block(source, member, reason, examples.CHECKPOINT_FILES)
