"""The relative paths that a worker reads, and those that it saves a model to."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.trace.defaults import with_defaults
from raylint.analysis.trace.logic import FALSE
from raylint.analysis.trace.networks import is_module
from raylint.analysis.trace.paths import is_absolute_folder
from raylint.analysis.trace.provenance import history, inputs_of, reachable
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Report
from raylint.analysis.trace.values import (
    NO,
    Const,
    Dict,
    How,
    Obj,
    Seq,
    Text,
    Unknown,
    Value,
    default_of,
    fixed,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge import processes as known
from raylint.knowledge.checkpoints import REPORTING_CALLBACK, WEIGHT_SAVERS
from raylint.knowledge.gpus import STARTS_OTHER_CODE
from raylint.knowledge.known import KNOWN, READERS
from raylint.knowledge.libraries.python import PATH_RESOLVERS

_NOT_RELATIVE = re.compile(r"[/\\~*$%{<\[]|[^/]*:|.*://|$|.*\n")
_HUB_NAME = re.compile(r"(?!\.)[^/]+(?:/[^/]+)?")
_ONLY_NAMING = ("os.path.", "pathlib.", "str.", "dict.", "list.", "logging.", "builtins.")
_NAMING_METHODS = (
    "joinpath",
    "resolve",
    "absolute",
    "expanduser",
    "as_posix",
    "with_name",
    "with_suffix",
    "info",
    "debug",
    "warning",
    "format",
)


class PathUse(NamedTuple):
    call: Call
    value: Value
    text: str
    """With a `*` for each piece that is not known."""


class RelativePaths:
    """Ask it while the objects are as they were at the run's end."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._calls = [call for call in run.calls() if call.name or call.method]

    def unwritten_reads(self) -> Iterator[PathUse]:
        for call in self._calls:
            if call.name == "os.chdir" or self._may_make_files(call):
                return
            is_caught = call.context.handles("FileNotFoundError", "OSError", "IOError")
            for use in () if is_caught else self._uses(call, _read_by(call)):
                is_hub_name = (
                    call.name not in KNOWN.file_readers
                    and _hub_parameter(call)
                    and _HUB_NAME.fullmatch(use.text)
                )
                if not is_hub_name and not self._may_be_made(use):
                    yield use

    def only_copies(self) -> Iterator[PathUse]:
        """Nothing, if the weights may be kept in any other way."""
        saves = [(call, path) for call in self._calls if (path := _weights_saved_by(call))]
        uses = [next(self._uses(call, [path]), None) for call, path in saves]
        if not uses or None in uses or self._may_keep_a_model():
            return
        savers = {call for call, _ in saves}
        others = [c for c in self._calls if c not in savers and not _only_prepares(c)]
        found = list(filter(None, uses))
        if not any(self._is_given(call, use) for use in found for call in others):
            yield from found

    def _uses(self, call: Call, paths: list[Value]) -> Iterator[PathUse]:
        logic = self._run.logic
        if logic.barring_errors(logic.by_default_choices(call.path)) == FALSE:
            return
        for path in paths:
            cases = cases_of(self._run, path, call.path)
            live = [
                each for gate, each in cases if logic.by_default(gate) != FALSE or len(cases) == 1
            ]
            texts = [self._relative(each, call) for each in live]
            if texts and all(texts):
                yield PathUse(call, path, texts[0] or "")

    def _relative(self, path: Value, call: Call) -> str | None:
        text = self._spelled(path, call)
        return None if _NOT_RELATIVE.match(text) else text

    def _spelled(self, path: Value, call: Call) -> str:
        path = with_defaults(self._run.logic, path, call.path)
        if type(path) is Text:
            is_restarted = any(map(is_absolute_folder, path.parts[1:]))
            return (
                "*" if is_restarted else "".join(self._spelled(each, call) for each in path.parts)
            )
        making = path.made_by
        # What a module works out as it is imported may come before Ray has moved the process.
        if making is not None and making in self._calls:
            if making.name in ("os.getcwd", "pathlib.Path.cwd"):
                return "."
            if type(path) is Unknown and path.how is How.WORKING_DIRECTORY:
                return "."
            if making.name in PATH_RESOLVERS and (inner := making.receiver or making.args.first):
                return self._spelled(inner, making)
        return path.value if type(path) is Const and type(path.value) is str else "*"

    def _may_make_files(self, call: Call) -> bool:
        """Whether it may leave files whose names the code does not show."""
        last = call.method or call.name.rpartition(".")[2]
        is_foreign = call.name.partition(".")[0] not in (*READERS, "")
        is_training = is_foreign and last in ("fit", "train") and not is_module(call.receiver)
        is_fetching = re.search(known.FETCHING, last) is not None and not call.name.startswith(
            ("torch.", "ray.")
        )
        return is_training or is_fetching or call.name.startswith(STARTS_OTHER_CODE)

    def _may_be_made(self, use: PathUse) -> bool:
        if may_hide(self._run, f"{known.FETCHING}|chdir|write|dump|^save|^to_|copy|system"):
            return True
        for call in self._calls:
            is_in_loop = bool(set(call.context.loops) & set(use.call.context.loops))
            if call is use.call or not (call.time < use.call.time or is_in_loop):
                continue
            if call.name in known.EXISTENCE_TESTS:
                if not _is_demanded(call) and self._is_given(call, use):
                    return True
            elif not _only_names(call) and not _only_reads(call) and self._is_given(call, use):
                return True
        return False

    def _is_given(self, call: Call, use: PathUse) -> bool:
        """Whether the call gets that path, one below it, or a folder that holds it."""
        wanted = _steps_of(use.text)
        given = [call.receiver, *call.args.values] if call.receiver else call.args.values
        for value in reachable(given, _paths_within):
            if value is use.value:
                return True
            if isinstance(value, Const | Text) or default_of(value) is not None:
                text = self._spelled(value, call)
                if text != "*" and text and _overlap(_steps_of(text), wanted):
                    return True
        return False

    def _may_keep_a_model(self) -> bool:
        run = self._run
        reports = (step for step in run.steps if type(step) is Report)
        if any(not is_none(each.checkpoint) for each in reports) or may_hide(
            run, "chdir|report|checkpoint|upload|copy|save"
        ):
            return True
        returned = any(
            isinstance(each, Dict | Obj | Unknown) and _holds_weights(each)
            for each in options_of(run.result)
        )
        return returned or any(
            call.name == "os.chdir"
            or call.method == "remote"
            or call.name.startswith(STARTS_OTHER_CODE)
            or REPORTING_CALLBACK.match(call.name)
            or (
                re.search(known.KEEPING, call.method or call.name.rpartition(".")[2])
                and call.name.partition(".")[0] not in ("torch", "numpy")
            )
            for call in self._calls
        )


def _steps_of(text: str) -> list[str]:
    return [each for each in posixpath.normpath(text).split("/") if each != "."]


def _overlap(first: list[str], second: list[str]) -> bool:
    def match(one: str, other: str) -> bool:
        # A writer may add a suffix, and what is not known may be anything.
        one, other = (re.split(r"[*.]", each.lstrip("."))[0] for each in (one, other))
        return one.startswith(other) or other.startswith(one)

    return all(match(*pair) for pair in zip(first, second, strict=False))


def _paths_within(value: Value) -> list[Value]:
    if type(value) is Unknown and value.made_by is not None and _only_names(value.made_by):
        return list(value.inputs)
    return list(inputs_of(value)) if not isinstance(value, Unknown | Text) else []


def _hub_parameter(call: Call) -> Value | None:
    parameter = KNOWN.hub_readers.get(call.name.rpartition(".")[2])
    is_known = call.name.partition(".")[0] in KNOWN.packages
    return call.args.get(*parameter) if parameter and is_known else None


def _read_by(call: Call) -> list[Value]:
    name, args = call.name, call.args
    if not all(is_none(args.get(each)) for each in ("filesystem", "root_dir", "storage_options")):
        return []
    if name in known.PATH_READERS or name in known.OPENERS:
        is_opening = name in known.OPENERS or call.method == "open"
        mode = args.get("mode", 1 if name in known.OPENERS else 0) if is_opening else None
        path = args.get(known.OPENERS[name], 0) if name in known.OPENERS else call.receiver
        return [path] if path and (mode is None or fixed(mode, "").startswith("r")) else []
    if name not in KNOWN.file_readers:
        is_by_method = (
            name.endswith(".load_from_checkpoint") or call.method == "load_from_checkpoint"
        )
        return list(filter(None, [args.first if is_by_method else _hub_parameter(call)]))
    if name.startswith("torchvision.") and (
        len(args.positional) > 4 or fixed(args.get("download") or NO) is not False
    ):
        return []
    parameter = KNOWN.file_readers[name]
    if parameter.name == "data_files" and fixed(args.first) not in known.FILE_FORMATS:
        return []
    given = args.get(*parameter)
    return (
        list(given.slots.values()) if isinstance(given, Dict | Seq) else list(filter(None, [given]))
    )


def _only_names(call: Call) -> bool:
    is_naming = call.name.startswith(_ONLY_NAMING) or call.method in _NAMING_METHODS
    return is_naming and call.name not in known.OPENERS


def _only_reads(call: Call) -> bool:
    return bool(_read_by(call)) and not call.name.startswith("shutil.")


def _only_prepares(call: Call) -> bool:
    is_opening = call.name in ("builtins.open", "path.open") and not _read_by(call)
    return (
        is_opening
        or _only_names(call)
        or call.name in ("os.makedirs", "os.mkdir", "path.mkdir", *known.EXISTENCE_TESTS)
    )


def _is_demanded(test: Call) -> bool:
    """Whether a test for a file only serves to fail if it is not there."""
    file, node = test.site
    statement = next(
        e for e in file.ancestors(node) if isinstance(e, cst.BaseSmallStatement | cst.BaseStatement)
    )
    if not isinstance(statement, cst.If):
        return isinstance(statement, cst.Assert)
    last = statement.body.body[-1]
    return isinstance(
        last.body[-1] if isinstance(last, cst.SimpleStatementLine) else last, cst.Raise
    )


def _weights_saved_by(call: Call) -> Value | None:
    if call.name in WEIGHT_SAVERS:
        saved, place = (call.args.get(*each) for each in WEIGHT_SAVERS[call.name])
        opening = made_by(place, "builtins.open", "path.open")
        place = opening.receiver or opening.args.first if opening else place
        return place if saved is not None and _holds_weights(saved) else None
    is_saver = call.method in known.WEIGHT_METHODS and (
        is_module(call.receiver) or call.method != "save_pretrained"
    )
    return call.args.first or Unknown() if is_saver else None


def _holds_weights(value: Value) -> bool:
    parts = history(value, stop_at=tuple(How))
    return any(
        is_module(each) or (each.made_by is not None and each.made_by.method == "state_dict")
        for each in parts
    )
