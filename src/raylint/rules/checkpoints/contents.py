"""The files that a job's checkpoints hold, and those that are read from one."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from glob import escape
from typing import NamedTuple

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.reports import (
    reported_folders,
    reporting_callbacks,
    reports_of,
    shows_its_own_reports,
)
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.trace.paths import known_text, start_of
from raylint.analysis.trace.provenance import history, inputs_of, reachable
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call, Read
from raylint.analysis.trace.values import (
    Api,
    Choice,
    Const,
    Dict,
    Obj,
    Seq,
    Text,
    Value,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge.checkpoints import (
    CALLBACK_FILES_SETTLED_FROM,
    CHECKPOINT_MAKERS,
    FILE_PROBES,
)
from raylint.knowledge.known import KNOWN
from raylint.knowledge.libraries.python import TEMPORARY_DIRECTORY
from raylint.rules.checkpoints.folders import file_writes, name_within, readable, spelling
from raylint.rules.checkpoints.saving import (
    carries_checkpoint,
    is_trainable_class,
    unfollowed_savers,
)
from raylint.rules.checkpoints.uses import is_outside, only_shows
from raylint.source.parsing import Site

_WRITES_NOTHING = re.compile(
    r"os\.(path\.(?!split)\w+|fspath|remove)$|pathlib\.|shutil\.rmtree|tempfile\.\w+\(\)\.cleanup"
    r"|path\.(joinpath|resolve|absolute|as_posix|expanduser|unlink)$|ray\.\w+\.report$"
    r"|contextlib\.ExitStack\(\)\.enter_context"
)
_MAKES_FOLDER = ("os.makedirs", "os.mkdir", "path.mkdir")
_NEW_FOLDERS = (TEMPORARY_DIRECTORY, "tempfile.mkdtemp")
_EXACT = ("torch.save", "builtins.open", "path.", "numpy.", "safetensors.", "joblib.")
"""How the names begin of the writers that make just the file that they are given."""
_ADDED_SUFFIXES = {"numpy.save": ".npy", "numpy.savez": ".npz", "numpy.savez_compressed": ".npz"}


class Content(NamedTuple):
    name: str
    """Within the checkpoint, with `*` for what is not known of it."""
    site: Site | None
    is_exact: bool = True
    """False if a library was given the path, and may have added to it or put files below it."""

    def may_be(self, wanted: str) -> bool:
        name = self.name if self.is_exact else f"{self.name}*"
        pattern = "*".join(map(escape, name.split("*")))
        is_above = name.startswith(f"{wanted}/")
        return is_above or fnmatchcase(wanted, pattern) or fnmatchcase(wanted, f"{pattern}/*")


@once_per_run
def checkpoint_contents(run: Run) -> list[Content] | None:
    """All that any of its checkpoints may hold; None if that is not known."""
    if may_hide(run, "save|write|dump|copy|open|export"):
        return None
    if run.job is not None and is_trainable_class(run.job):
        saved = run.job.saved_folder
        return _contents_of(run, saved, is_new=True) if saved is not None else None
    if not shows_its_own_reports(run):
        return None
    reports = [each for each in reports_of(run) if carries_checkpoint(run, each)]
    is_by_callback = bool(unfollowed_savers(run))
    found: list[list[Content] | None] = []
    loops = {call.site for call in run.calls(*KNOWN.loops)}
    for report in run.replay(reports):
        folders = list(reported_folders(run, report))
        checkpoints = [
            c for _, c in cases_of(run, report.checkpoint, report.path) if not is_none(c)
        ]
        if report.site in loops:
            is_by_callback = True
        elif len(folders) < len(checkpoints) or any(_is_reopened(run, c) for c in checkpoints):
            found.append(None)
        found += (_contents_of(run, each.folder) for each in folders)
    if is_by_callback:
        found += [_written_by_callback(run, each) for each in reporting_callbacks(run)] or [None]
    contents = [each for one in found for each in one or ()]
    return None if None in found or not found else contents


def _is_reopened(run: Run, checkpoint: Value) -> bool:
    """The checkpoint gives its folder under another name, by which more may be written."""
    return any(type(step) is Read and step.receiver is checkpoint for step in run.steps)


def _written_by_callback(run: Run, callback: Value) -> list[Content] | None:
    making = callback.made_by
    if (
        type(callback) is not Obj
        or callback.cls
        or making is None
        or type(making.callee) is not Api
    ):
        return None
    name = KNOWN.checkpoint_files.get(making.callee.written)
    if name is None or "CHECKPOINT_NAME" in callback.slots or run.job is None:
        return None
    if making.name not in KNOWN.report_callbacks:
        if not run.job.target.since(*CALLBACK_FILES_SETTLED_FROM):
            return None
        name = known_text(making.args.get("filename", 1) or Const(name))
    return [Content(name, making.site)] if name else None


def _contents_of(run: Run, folder: Value, is_new: bool = False) -> list[Content] | None:
    spelled, start = spelling(folder), start_of(folder)
    is_new, found = is_new or made_by(start, *_NEW_FOLDERS) is not None, []
    written = {each.call: each.target for each in file_writes(run)}
    for call in run.replay(run.calls()):
        is_followed = not is_outside(call) and call.site not in {gap.site for gap in run.gaps}
        if is_followed or only_shows(call) or _writes_nothing(call):
            continue
        for path in _paths_given_to(call):
            name = name_within(spelled, spelling(path))
            if call.name in _MAKES_FOLDER:
                is_new |= name is not None
            elif name:
                is_exact = path in options_of(written.get(call)) and call.name.startswith(_EXACT)
                name += (
                    "" if name.endswith(suffix := _ADDED_SUFFIXES.get(call.name, "")) else suffix
                )
                if call.name.startswith(("path.with_", "os.path.split")):
                    name, is_exact = posixpath.splitext(name)[0], False
                found.append(Content(readable(name), call.site, is_exact))
            elif _may_lead_into(path, spelled, start):
                return None
    return found if is_new else None


def _writes_nothing(call: Call) -> bool:
    is_known = call.name in CHECKPOINT_MAKERS or call.name in FILE_PROBES
    return is_known or _WRITES_NOTHING.match(call.name) is not None


def _paths_given_to(call: Call) -> Iterator[Value]:
    given = [each for each in (call.receiver, *call.args.values) if each is not None]
    found = reachable(given, lambda v: inputs_of(v) if isinstance(v, Choice | Dict | Seq) else ())
    # An open file was counted when it was opened.
    return (
        each
        for each in found
        if not isinstance(each, Choice | Dict | Seq)
        if not made_by(each, "builtins.open", "path.open")
        if type(each) is not Const or type(each.value) is str
    )


def _may_lead_into(path: Value, folder: str, start: Value) -> bool:
    """Whether it is the folder, one above it, or made from it in a way that was not followed."""
    spelled = spelling(path)
    if name_within(spelled, folder) is not None:
        return True
    is_elsewhere = type(path) is Text and start_of(path) is start
    return type(start) is not Const and not is_elsewhere and start in history(path)
