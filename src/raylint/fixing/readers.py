"""Finds every reader of a value that a fix changes, so that each can be shown to be unaffected."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import libcst as cst

from raylint.analysis.queries.cases import alternatives, evaluations
from raylint.analysis.queries.effects import calls_by_node
from raylint.analysis.syntax.scopes import parameters_of
from raylint.analysis.trace.logic import TRUE
from raylint.analysis.trace.runs import Program, Run, Side
from raylint.analysis.trace.steps import Frame
from raylint.analysis.trace.values import Function, Value, options_of
from raylint.fixing.editor import Editor
from raylint.fixing.effects import quoted_code
from raylint.source.parsing import Site
from raylint.source.tree import dotted_name

_SHOWING = re.compile(
    r"builtins\.(print|str|repr|format)$|pprint\.|logging\.|loguru\.|str\.format$|tqdm\."
    r"|(wandb|mlflow)\.(.*\.)?log\w*$|.*SummaryWriter\(\)\.add_"
)


class Reader(NamedTuple):
    """An expression that gives the value to something which the trace does not follow for it."""

    site: Site
    parent: cst.CSTNode | None
    run: Run | None
    frame: Frame | None
    """None in code that was never seen to run."""
    callees: tuple[str, ...] = ()
    """For an argument, the names of what is called; "" for one that is not known."""

    @property
    def attribute(self) -> str | None:
        return self.parent.attr.value if isinstance(self.parent, cst.Attribute) else None

    def goes_to(self, *prefixes: str) -> bool:
        return bool(self.callees) and all(each.startswith(prefixes) for each in self.callees)

    @property
    def only_shows_it(self) -> bool:
        is_formatted = isinstance(self.parent, cst.FormattedStringExpression)
        return is_formatted or (bool(self.callees) and all(map(_SHOWING.match, self.callees)))

    @property
    def shown(self) -> Site:
        """The expression that does the reading."""
        whole = self.site.file.parent(self.parent) if isinstance(self.parent, cst.Arg) else None
        shown = whole or (self.parent if isinstance(self.parent, cst.BaseExpression) else None)
        return self.site.at(shown or self.site.node)

    @property
    def reason(self) -> str:
        """Why a fix that cannot show it to be unaffected is not safe."""
        code = quoted_code(self.shown)
        return f"{code} on line {self.site.span.start.row} may need the value as it is"


def readers_of(
    editor: Editor, program: Program, is_changed: Callable[[Value], bool], elsewhere: str = ""
) -> Iterator[Reader]:
    """In every run of the program, and in the code that can name the value but never ran.

    Variables, arguments and results are followed. Other files are held to the same: none may name
    a global that holds the value (or match `elsewhere`, if given), or run a function that gives it.
    """
    return _Search(editor, program, elsewhere).readers(cache(is_changed))


def reader_at(editor: Editor, site: Site, run: Run | None, frame: Frame | None) -> Reader:
    file, parent = site.file, site.file.parent(site.node)
    call = file.parent(parent) if isinstance(parent, cst.Arg) else None
    if not isinstance(call, cst.Call):
        return Reader(site, parent, run, frame)
    made = calls_by_node(run).get(call, ()) if run is not None else ()
    callees = tuple(each.name for each in made if each.frame is frame)
    names, plain = editor.of(file).names, dotted_name(call.func) or "."
    is_builtin = "." not in plain and not names.bindings(plain, call)
    written = f"builtins.{plain}" if is_builtin else names.written_name(call.func) or ""
    return Reader(site, parent, run, frame, callees or (written,))


class _Search:
    def __init__(self, editor: Editor, program: Program, elsewhere: str) -> None:
        self._editor, self._program, self._elsewhere = editor, program, elsewhere
        self._ran = {node for run in program.all_runs() for _, node, _ in evaluations(run)}
        self._followed: set[tuple[str, cst.CSTNode]] = set()

    def readers(self, is_changed: Callable[[Value], bool]) -> Iterator[Reader]:
        for run in self._program.all_runs():
            with run.timeline.at(run.ended):
                found = [
                    (frame, node)
                    for frame, node, value in evaluations(run)
                    if any(map(is_changed, alternatives(run, value, TRUE)))
                ]
            for frame, node in found:
                yield from self._onward(Site(frame.scope.file, node), run, frame)

    def _onward(self, site: Site, run: Run, frame: Frame) -> Iterator[Reader]:
        file, node = site
        parent = file.parent(node)
        if isinstance(node, cst.Name):
            yield from self._unseen_uses(site, node.value)
        if (targets := _targets(parent, node)) and all(type(t) is cst.Name for t in targets):
            for target in targets:
                yield from self._unseen_uses(site.at(target), dotted_name(target) or "")
        elif isinstance(parent, cst.Return | cst.Lambda):
            yield from self._unseen_callers(site, frame)
        elif isinstance(parent, cst.Arg) and (callees := _frames_of(run, frame, site.at(parent))):
            for callee in callees:
                yield from self._unseen_parameters(callee)
        elif not _only_passes_through(parent, node):
            yield reader_at(self._editor, site, run, frame)

    def _unseen_uses(self, site: Site, name: str) -> Iterator[Reader]:
        editor = self._editor.of(site.file)
        scopes = editor.names.scopes_around(site.node)
        scope = next(
            (each for each in scopes if name in editor.names.names_in(each).bindings), None
        )
        if scope is None or (name, scope) in self._followed:
            return
        self._followed.add((name, scope))
        if scope is site.file.module and editor.names.meaning(name, site.node) is None:
            editor.only_if_unread(self._elsewhere or rf"\b{re.escape(name)}\b")
        for use in editor.names.uses(name, scope):
            is_stored_to = isinstance(site.file.parent(use), cst.AssignTarget)
            if use not in self._ran and not is_stored_to:
                yield reader_at(editor, site.at(use), None, None)

    def _unseen_parameters(self, frame: Frame) -> Iterator[Reader]:
        """Those that no code was seen to read. The others are met where they are read."""
        function, names = frame.function, self._editor.of(frame.scope.file).names
        for parameter in parameters_of(function.node) if function is not None else ():
            uses = list(names.uses(parameter.name.value, function.node)) if function else []
            if uses and self._ran.isdisjoint(uses):
                yield from (reader_at(self._editor, Site(names.file, u), None, None) for u in uses)

    def _unseen_callers(self, site: Site, frame: Frame) -> Iterator[Reader]:
        editor, function = self._editor.of(site.file), frame.function
        if function is None:
            return
        if not self._elsewhere:
            editor.only_for(Side.ANY, function.node, is_private=True)
        for node in site.file.nodes:
            call = node if type(node) is cst.Call and node not in self._ran else None
            if call is not None and (dotted_name(call.func) or "").split(".")[-1] == function.name:
                yield reader_at(editor, site.at(call), None, None)


def _targets(parent: cst.CSTNode | None, value: cst.CSTNode) -> list[cst.CSTNode]:
    if isinstance(parent, cst.Assign) and parent.value is value:
        return [each.target for each in parent.targets]
    if isinstance(parent, cst.AnnAssign | cst.NamedExpr) and parent.value is value:
        return [parent.target]
    return []


def _frames_of(run: Run, frame: Frame, argument: Site) -> list[Frame]:
    """Those of the project's functions to which the argument went, if it went to no others."""
    node = argument.file.parent(argument.node)
    if getattr(argument.node, "star", ""):
        return []  # The function gets what the value holds, which is not followed.
    calls = [each for each in calls_by_node(run).get(node, ()) if each.frame is frame]
    if any(each.name or each.method for each in calls):
        return []
    frames = [each for each in run.frames if each.call in calls]
    is_own = (type(o) is Function for each in calls for o in options_of(each.callee))
    return frames if any(is_own) else []


def _only_passes_through(parent: cst.CSTNode | None, node: cst.CSTNode) -> bool:
    if isinstance(parent, cst.IfExp):
        return node is not parent.test
    return isinstance(parent, cst.Expr | cst.BooleanOperation | cst.Param)
