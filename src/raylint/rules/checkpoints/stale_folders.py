"""Checkpoints and their folders that are used after their block has ended."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.syntax.lexical import FileNames
from raylint.analysis.trace.defaults import with_defaults
from raylint.analysis.trace.logic import Formula
from raylint.analysis.trace.paths import (
    closer_of,
    folder_of,
    leading_text,
    start_of,
    temporary_directories,
)
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import Slot
from raylint.analysis.trace.values import NONE, Value, made_by, options_of
from raylint.knowledge import checkpoints as known
from raylint.knowledge.libraries.python import TEMPORARY_DIRECTORY
from raylint.knowledge.libraries.ray import REPORT_CALL
from raylint.knowledge.names import usual_name
from raylint.rules.checkpoints.results import is_result_of
from raylint.source.tree import dotted_name, walk

_READS_FILES = re.compile(r"(?:^|[._])(?:open|load|read|from_pretrained|listdir|copy)[^.]*$")
_RESUMES_FROM = ("ckpt_path", "resume_from_checkpoint")


def emptied(run: Run, checkpoint: Value | None, path: Formula) -> Iterator[Call]:
    """The calls that made it of a `TemporaryDirectory` which has closed by now."""
    for condition, option in cases_of(run, checkpoint, path):
        for directory in temporary_directories(folder_of(option)):
            if option.made_by and cases_of(
                run, closer_of(directory).slots.get(Slot.CLOSED), condition
            ):
                yield option.made_by


def closed_download(run: Run, call: Call) -> Call | None:
    """The `as_directory()` whose folder the call reads from, after its block."""
    given = [call.args.keywords.get(keyword) for keyword in _RESUMES_FROM]
    if _READS_FILES.search(call.name):
        given = [*call.args.values, call.receiver]
    for folder in (start_of(option) for value in given for option in options_of(value)):
        opening = folder.made_by
        if opening is None or opening.method != "as_directory" or folder in call.context.managers:
            continue
        is_in_with = isinstance(opening.site.file.parent(opening.site.node), cst.WithItem)
        if is_in_with and not opening.frame.has_yielded and _is_remote(run, opening):
            return opening
    return None


def _is_remote(run: Run, opening: Call) -> bool:
    """A local checkpoint gives its own folder, which stays."""

    def is_uri(path: Value | None) -> bool:
        start = leading_text(with_defaults(run.logic, path or NONE, opening.path))
        return known.REMOTE_URI.match(start) is not None

    if making := made_by(opening.receiver, *known.CHECKPOINT_MAKERS):
        return is_uri(making.args.first)
    sources = list(history(opening.receiver or NONE))
    jobs = [job for job in run.jobs if any(is_result_of(each, job) for each in sources)]
    if run.job is not None and any(made_by(each, *known.GET_CHECKPOINT) for each in sources):
        jobs.append(run.job)
    for config in filter(
        None, (made_by(j.argument("run_config"), *known.RUN_CONFIGS) for j in jobs)
    ):
        filesystem = (config.args.get("storage_filesystem", 2) or NONE).type_name
        if is_uri(config.args.get("storage_path", 1)) or known.REMOTE_FILE_SYSTEM.match(filesystem):
            return True
    return False


def reports_after_block(
    names: FileNames, block: cst.IndentedBlock
) -> Iterator[tuple[cst.Call, cst.CSTNode]]:
    """By the text alone: each report that directly follows the `with` which made its checkpoint."""

    def calls(node: cst.CSTNode, *wanted: str) -> bool:
        return (
            isinstance(node, cst.Call) and usual_name(names.written_name(node.func) or "") in wanted
        )

    for before, after in zip(block.body, block.body[1:], strict=False):
        if not isinstance(before, cst.With) or not isinstance(after, cst.SimpleStatementLine):
            continue
        folders = {
            dotted_name(item.asname.name): item.item
            for item in before.items
            if item.asname
            and calls(item.item, TEMPORARY_DIRECTORY)
            and not getattr(item.item, "args", ())
        }
        checkpoints = {
            dotted_name(each.targets[0].target): folders.get(dotted_name(each.value.args[0].value))
            for each in (walk(before.body) if folders else ())
            if isinstance(each, cst.Assign) and isinstance(each.value, cst.Call) and each.value.args
            if calls(each.value, *known.CHECKPOINT_MAKERS)
        }
        report = getattr(after.body[0], "value", None)
        if isinstance(report, cst.Call) and calls(report, REPORT_CALL) and len(report.args) == 2:
            given = (dotted_name(each.value) for each in report.args)
            yield from (
                (report, made) for name in given if name and (made := checkpoints.get(name))
            )
