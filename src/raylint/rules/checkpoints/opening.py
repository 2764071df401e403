"""The files that a call reads from a checkpoint whose job is known."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.configs import reporter_of
from raylint.analysis.trace.paths import start_of
from raylint.analysis.trace.runs import Program, Run, once_per_run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Unknown, Value, is_none, made_by, options_of
from raylint.knowledge.checkpoints import (
    CHECKPOINT_OPENERS,
    FILE_PROBES,
    GET_CHECKPOINT,
    METADATA_FILE,
    RESTORED_CHECKPOINT,
)
from raylint.knowledge.known import KNOWN
from raylint.rules.checkpoints.folders import file_writes, name_within, opens_to_read, spelling
from raylint.rules.checkpoints.origins import job_of_checkpoint, member_name
from raylint.rules.checkpoints.uses import is_outside

_READS = re.compile(r"load|read_|from_pretrained$|copy(2|file|tree)?$|move$|safe_open$")
_ABSENCE = ("FileNotFoundError", "OSError", "IOError")


class Opened(NamedTuple):
    writer: Run
    """That of the job which made the checkpoint."""
    name: str
    """Empty where a pretrained model is loaded from the checkpoint's own folder."""


def files_opened(program: Program, run: Run, call: Call) -> Iterator[Opened]:
    if is_outside(call) and call.context.caught.isdisjoint(_ABSENCE):
        yield from (each for each in _opened(program, run, call) if not _is_a_fallback(call))


def _is_a_fallback(call: Call) -> bool:
    """One for the checkpoints of an earlier version never runs on this job's own."""
    return any(each.site.file.enclosing(each.site.node, cst.ExceptHandler) for each in call.stack())


def _opened(program: Program, run: Run, call: Call) -> Iterator[Opened]:
    for condition, path in cases_of(run, _source_of(call), call.path):
        spelled = spelling(path)
        for folder, checkpoints in _folders_around(run, path):
            name = name_within(spelling(folder), spelled)
            if name is None or "\0" in name or _is_provided_for(run, spelled, spelling(folder)):
                continue
            if (name and name != METADATA_FILE) or call.name.endswith(".from_pretrained"):
                found = (c for each in checkpoints for _, c in cases_of(run, each, condition))
                writers = (_writer_of(program, run, each) for each in found)
                yield from (Opened(each, name) for each in writers if each is not None)


def _source_of(call: Call) -> Value | None:
    if opens_to_read(call):
        return call.receiver or call.args.first
    if parameter := KNOWN.resuming_parameters.get(call.name):
        return call.args.get(*parameter)
    if not _READS.match(call.method or call.name.rpartition(".")[2]):
        return call.args.keywords.get("model_file")
    return call.receiver if call.name.startswith("path.") else call.args.first


def _folders_around(run: Run, path: Value) -> Iterator[tuple[Value, list[Value]]]:
    """Each local folder in which the path may lie, with the checkpoints that it may show."""
    start = start_of(path)
    views = [each for each in options_of(start) if type(each) is Unknown and each.inputs]
    yield start, [e.inputs[0] for e in views if member_name(e) in (*CHECKPOINT_OPENERS, "path")]
    copies = _copies(run)
    for call in copies:
        # A folder that several are copied into holds the files of all.
        is_only = sum(spelling(call.args.values[0]) == spelling(c.args.values[0]) for c in copies)
        if call.receiver is not None and is_only == 1:
            yield call.args.values[0], [call.receiver]


@once_per_run
def _copies(run: Run) -> list[Call]:
    return [call for call in run.calls() if call.method == "to_directory" and call.args.values]


@once_per_run
def _probed_or_written(run: Run) -> set[str]:
    probed = (call.receiver or call.args.first for call in run.calls(*FILE_PROBES))
    paths = (*probed, *(each.target for each in file_writes(run)))
    return {spelling(each) for path in paths for each in options_of(path)}


def _is_provided_for(run: Run, file: str, folder: str) -> bool:
    """Whether the reader looks if the file is there, or writes it itself."""
    known = _probed_or_written(run)
    is_listed = folder in known and bool(run.calls("os.listdir", "os.scandir", "path.iterdir"))
    return is_listed or any(
        name_within(each, file) is not None for each in known if name_within(folder, each)
    )


def _writer_of(program: Program, run: Run, checkpoint: Value) -> Run | None:
    is_own = made_by(checkpoint, *GET_CHECKPOINT) or checkpoint.type_name == RESTORED_CHECKPOINT
    job = run.job if is_own else None
    job = job or job_of_checkpoint(program, checkpoint)
    if job is None or job.call is None:
        return None
    job = next((reporter_of(each, job) for each in program.all_runs() if job in each.jobs), job)
    starts = (job.argument(name) for name in ("resume_from_checkpoint", "restore"))
    return job.run if all(map(is_none, starts)) else None
