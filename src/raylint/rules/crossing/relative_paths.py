"""The relative paths that a worker reads, and those that it saves a model to."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from raylint.analysis.queries.cases import cases_of
from raylint.analysis.queries.unseen import may_hide
from raylint.analysis.trace.defaults import with_defaults
from raylint.analysis.trace.logic import FALSE
from raylint.analysis.trace.members import class_member
from raylint.analysis.trace.paths import is_absolute_folder, leading_text, start_of
from raylint.analysis.trace.provenance import inputs_of, reachable
from raylint.analysis.trace.runs import Run
from raylint.analysis.trace.steps import Call, Report
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    Const,
    Obj,
    Text,
    Unknown,
    Value,
    exact_items,
    is_none,
    made_by,
    options_of,
)
from raylint.knowledge import processes as known
from raylint.knowledge.libraries.python import PATH_RESOLVERS
from raylint.rules.crossing import file_calls as files

_NOT_RELATIVE = re.compile(r"[/\\~*$%{<\[]|[^/]*:|.*://|[./]*$|\./\*|.*\n")
_MAY_WRITE = f"{known.FETCHING}|chdir|write|dump|^save|^to_|copy|system"


class PathUse(NamedTuple):
    call: Call
    value: Value
    text: str
    """With a `*` for each piece that is not known."""

    @property
    def entrance(self) -> Call:
        """The outermost call that is given the path. The helpers that pass it on are not at "
        "fault."""
        call = self.call
        while (caller := call.frame.call) and caller.frame.call and self._is_among(caller):
            call = caller
        return call

    def _is_among(self, call: Call) -> bool:
        start = start_of(self.value)
        texts = tuple(filter(None, map(leading_text, call.args.values)))
        return start in map(start_of, call.args.values) or leading_text(start).startswith(texts)


class RelativePaths:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._calls = dict.fromkeys(call for call in run.calls() if call.name or call.method)

    def unwritten_reads(self) -> Iterator[PathUse]:
        for call in self._calls:
            if call.name == "os.chdir":
                return
            if call.context.handles("FileNotFoundError", "OSError", "IOError"):
                continue
            for path in files.paths_read_by(call):
                use = self._use(call, path)
                if use and not files.may_name_a_hub(call, use.text) and not self._may_be_made(use):
                    yield use

    def only_copies(self) -> list[PathUse]:
        """None, if the model may be kept in any other way."""
        fits = (call for call in self._calls if call.method == "fit")
        fitted = {each for call in fits for each in (call.receiver, call.result) if each}
        saves = {c: path for c in self._calls if (path := files.model_saved_by(c, fitted))}
        uses = [use for call, path in saves.items() if (use := self._use(call, path))]
        if not uses or len(uses) < len(saves) or self._may_keep_a_model():
            return []
        others = [c for c in self._calls if c not in saves and not files.only_helps_to_save(c)]
        return [] if any(self._is_given(call, use) for use in uses for call in others) else uses

    def _use(self, call: Call, path: Value) -> PathUse | None:
        """If the path is relative, whichever of its options it is."""
        logic = self._run.logic
        if logic.barring_errors(logic.by_default_choices(call.path)) == FALSE:
            return None
        cases = cases_of(self._run, path, call.path)
        live = [each for gate, each in cases if len(cases) == 1 or logic.by_default(gate) != FALSE]
        if sampling := made_by(path, "ray.tune.grid_search", "ray.tune.choice"):
            live = list(exact_items(sampling.args.first) or ())
        texts = [self._spelled(each, call) for each in live]
        return (
            PathUse(call, path, texts[0])
            if texts and not any(map(_NOT_RELATIVE.match, texts))
            else None
        )

    def _spelled(self, path: Value, call: Call) -> str:
        path = with_defaults(self._run.logic, path, call.path)
        if type(path) is Text:
            is_restarted = any(map(is_absolute_folder, path.parts[1:]))
            return (
                "*" if is_restarted else "".join(self._spelled(each, call) for each in path.parts)
            )
        # What a module works out as it is imported may come before Ray has moved the process.
        if (making := path.made_by) is not None and making in self._calls:
            is_implied = type(path) is Unknown and path.how is How.WORKING_DIRECTORY
            if is_implied or making.name in ("os.getcwd", "pathlib.Path.cwd"):
                return "."
            if making.name in PATH_RESOLVERS and (inner := making.receiver or making.args.first):
                return self._spelled(inner, making)
        return path.value if type(path) is Const and type(path.value) is str else "*"

    def _may_be_made(self, use: PathUse) -> bool:
        """Also true if the code can do without it."""
        if may_hide(self._run, _MAY_WRITE):
            return True
        loops, callers = set(use.call.context.loops), {step.site for step in use.call.stack()}
        for call in self._calls:
            if call is use.call or (
                call.time > use.call.time and loops.isdisjoint(call.context.loops)
            ):
                continue
            if call.site in callers:
                # A framework's loop, of which the read is a hook.
                is_made = any(map(_prepares_its_data, call.args.values))
            elif call.name in known.EXISTENCE_TESTS:
                is_made = not files.only_demands(call) and self._is_given(call, use)
            else:
                is_named = files.may_write(call) and self._is_given(call, use)
                is_made = is_named or (
                    call.time < use.call.time and files.may_write_unnamed_files(call)
                )
            if is_made:
                return True
        return False

    def _is_given(self, call: Call, use: PathUse) -> bool:
        """Whether the call gets that path, one below it, or a folder that holds it."""
        for value in reachable(filter(None, [call.receiver, *call.args.values]), _paths_within):
            text = self._spelled(value, call)
            if value is use.value or (text not in ("", "*") and _overlap(text, use.text)):
                return True
        return False

    def _may_keep_a_model(self) -> bool:
        run = self._run
        if any(not is_none(step.checkpoint) for step in run.steps if type(step) is Report):
            return True
        for call in self._calls:
            folder = files.output_folder(call)
            if files.may_keep_a_model(call) or (folder and not self._use(call, folder)):
                return True
        is_returned = any(map(files.holds_weights, options_of(run.result)))
        return is_returned or may_hide(run, "chdir|report|checkpoint|upload|copy|save")


def _prepares_its_data(value: Value) -> bool:
    """That hook is not in the trace, since only one rank runs it."""
    classes = (each.cls for each in options_of(value) if type(each) is Obj and each.cls)
    return any(class_member(cls.lineage, "prepare_data") for cls in classes)


def _overlap(first: str, second: str) -> bool:
    """Whether one path may be the other, or lie in it."""
    names = (
        [n for n in posixpath.normpath(each).split("/") if n != "."] for each in (first, second)
    )
    return all(_may_be_alike(*pair) for pair in zip(*names, strict=False))


def _may_be_alike(one: str, other: str) -> bool:
    """Suffixes do not count, since a writer may add one."""
    stems = sorted((re.split(r"[*.]", each.lstrip("."))[0] for each in (one, other)), key=len)
    return stems[1].startswith(stems[0]) if "*" in one + other else stems[0] == stems[1]


def _paths_within(value: Value) -> list[Value]:
    if type(value) is Unknown:
        return list(value.inputs) if value.made_by and files.only_names(value.made_by) else []
    return [] if type(value) is Text else list(inputs_of(value))
