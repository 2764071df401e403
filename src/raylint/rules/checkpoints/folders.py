"""Where a path leads, and which calls write there."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.ranks import takes_turns
from raylint.analysis.queries.reports import reports_of
from raylint.analysis.trace.logic import LOCAL, MAY_DIFFER, RANDOM, RANK_TRACE, Formula
from raylint.analysis.trace.managers import open_managers
from raylint.analysis.trace.paths import is_absolute_folder, start_of
from raylint.analysis.trace.provenance import history
from raylint.analysis.trace.runs import Run, once_per_run
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    Api,
    Choice,
    Const,
    Obj,
    Text,
    Unknown,
    Value,
    fixed,
    made_by,
)
from raylint.knowledge.checkpoints import (
    FILE_WRITERS,
    FOLDER_VARIABLES,
    PATH_WRITERS,
    SPECIAL_FOLDERS,
    WORKING,
)
from raylint.knowledge.libraries.python import RANGE

_UNKNOWN_PIECE = re.compile("\0[^\0]*\0")
_NOT_RELATIVE = re.compile(r"[/\\~\0]|[^/]*:|.*://|$")


def _pieces(path: Value) -> tuple[Value, ...]:
    return path.parts if type(path) is Text else (path,)


def _piece_text(piece: Value) -> str | None:
    if type(piece) is Const:
        return str(piece.value)
    if type(piece) is Unknown and piece.how is How.WORKING_DIRECTORY:
        return WORKING
    if type(piece) is Api:
        return {"os.curdir": WORKING, "os.sep": "/", "os.path.sep": "/"}.get(piece.type_name)
    if lookup := made_by(piece, "os.getenv", "os.environ.get", "os.environ.__getitem__"):
        return FOLDER_VARIABLES.get(fixed(lookup.args.first))
    return SPECIAL_FOLDERS.get(piece.made_by.name) if piece.made_by is not None else None


def spelling(path: Value) -> str:
    """Equal for two ways of writing one path. A piece that is not known has a mark of its own."""
    texts = ((_piece_text(piece), piece) for piece in _pieces(path))
    return posixpath.normpath("".join(f"\0{p.term}\0" if t is None else t for t, p in texts))


def readable(spelled: str) -> str:
    return _UNKNOWN_PIECE.sub("*", spelled)


def name_within(folder: str, path: str) -> str | None:
    """What is left of a spelled path below a spelled folder, if it lies there."""
    if path == folder:
        return ""
    return path.removeprefix(f"{folder}/") if path.startswith(f"{folder}/") else None


def relative_text(path: Value) -> str | None:
    """The path as far as it is known, if it certainly starts from the working directory."""
    start = start_of(path)
    # Joining an absolute path onto another discards the first.
    if type(fixed(start)) is not str or any(map(is_absolute_folder, _pieces(path))):
        return None
    text = "".join(p.value if type(p) is Const else "\0\0" for p in _pieces(path))
    return None if _NOT_RELATIVE.match(text) else readable(text)


def is_fixed_for_all_ranks(path: Value) -> bool:
    """Whether it is made only of constants, well-known folders and loop counters."""
    return not path.variance & MAY_DIFFER and all(
        _piece_text(piece) is not None or _is_counter(piece) for piece in _pieces(path)
    )


def _is_counter(value: Value) -> bool:
    return all(map(_keeps_a_count, history(value, stop_at=(How.ITEM, How.INDEX))))


def _keeps_a_count(value: Value) -> bool:
    if type(value) is not Unknown:
        return type(value) in (Const, Choice)
    return (
        value.how in (How.INDEX, How.MERGED, How.FORMAT)
        or value.is_from(How.OPERATOR, "+", "-")
        or value.is_from(How.FUNCTION, "builtins.str")
        or (value.how is How.ITEM and value.inputs[0].type_name == RANGE)
    )


def opened_path(file: Value) -> Value:
    """The path of an open file; anything else is taken to be a path already."""
    opening = made_by(file, "builtins.open", "path.open")
    return (opening and (opening.receiver or opening.args.first)) or file


def opens_to_read(call: Call) -> bool:
    if call.name not in ("builtins.open", "path.open"):
        return False
    mode = call.args.get("mode", 0 if call.receiver else 1)
    return mode is None or str(fixed(mode)).startswith("r")


class FileWrite(NamedTuple):
    call: Call
    target: Value
    """The file, or the folder that files with fixed names go into."""


@once_per_run
def file_writes(run: Run) -> list[FileWrite]:
    return [FileWrite(call, path) for call in run.calls() if (path := _written_by(call))]


def _written_by(call: Call) -> Value | None:
    if call.name in FILE_WRITERS:
        path = call.args.get(*FILE_WRITERS[call.name])
        return path if path is not None and opened_path(path) is path else None
    if call.name in PATH_WRITERS:
        return call.receiver
    if call.name in ("builtins.open", "path.open"):
        mode = fixed(call.args.get("mode", 0 if call.receiver else 1))
        return (call.receiver or call.args.first) if type(mode) is str and "w" in mode else None
    is_module = type(call.receiver) is Obj and call.receiver.is_module
    if is_module and call.method == "save_pretrained" and not call.args.get("is_main_process", 1):
        return call.args.get("save_directory", 0)
    return None


def writes_by_every_rank(run: Run, folder: Value, path: Formula) -> Iterator[tuple[Call, str]]:
    """The calls by which all ranks write one file in the folder, each with the file's name."""
    spelled = spelling(folder)
    for call, target in file_writes(run):
        if target.variance & MAY_DIFFER or not run.logic.possible(call.path, path):
            continue
        for condition, option in cases_of(run, target, call.path):
            name = name_within(spelled, spelling(option))
            is_same = name is not None and is_fixed_for_all_ranks(option)
            if is_same and _holds_on_every_rank(run, condition) and not _is_locked(run, call):
                yield call, readable(name or "")


def _holds_on_every_rank(run: Run, condition: Formula) -> bool:
    logic = run.logic
    with_several = logic.both(condition, run.job.several) if run.job else condition
    if not all(logic.possible(with_several, lane) for lane in logic.lanes):
        return False
    # A test that is not understood may pick one rank, unless no rank can report without it.
    is_opaque = logic.variance(logic.given(condition, run.base)) & (RANK_TRACE | RANDOM | LOCAL)
    return not is_opaque or all(logic.implies(each.path, condition) for each in reports_of(run))


def _is_locked(run: Run, call: Call) -> bool:
    locks = (each.type_name.startswith("filelock.") for each in open_managers(call.context))
    return takes_turns(run, call) or any(locks)
