"""Analyses one entry file: its top level, then each function of interest that nothing called."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import filterfalse

import libcst as cst

from raylint.analysis.interpreter import Interpreter
from raylint.analysis.libraries.ray.datasets import dataset_parameters
from raylint.analysis.libraries.ray.launching import follow
from raylint.analysis.machine.budget import WorthMore
from raylint.analysis.machine.calls import invoke, unknown_arguments
from raylint.analysis.machine.commands import Commands
from raylint.analysis.machine.modules import Modules
from raylint.analysis.machine.names import module_scope
from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.logic import FALSE, TRUE
from raylint.analysis.trace.runs import Job, Program, Run, Side
from raylint.analysis.trace.values import Binding, Function, Unknown, Value
from raylint.knowledge.known import KNOWN, LAUNCH_WORDS
from raylint.knowledge.ray_data import DATASET, USES
from raylint.project.entries import Entry
from raylint.project.workspace import TrackedWorkspace
from raylint.source.document import is_notebook
from raylint.source.parsing import ParsedFile, Site

_MAIN_GUARD = re.compile(r"""__name__\s*==\s*['"]__main__|__main__['"]\s*==\s*__name__""")
_ALIAS = re.compile(r"\b(\w+) +as +(\w+)|^(\w+) *= *(?:\w+\.)*(\w+)\s*$", re.MULTILINE)
_MAY_BE_ALIAS = re.compile(r" as |^\w+ *=")
_MOST_RESTARTS = 2


def answers_for(run: Run, side: Side) -> bool:
    """Whether what the run reaches needs no run of its own on that side.

    Being called by a driver that builds no job does not stop a function from being a worker's.
    """
    if run.jobs:
        return True
    return not run.is_cut_short and (side is Side.DRIVER or run.side is Side.WORKER)


def analyse(
    entry: Entry,
    file: ParsedFile,
    workspace: TrackedWorkspace,
    parse: Callable[[str], ParsedFile | None],
) -> Program:
    """It is run once for each manifest that runs it.

    A search for a job has a small budget. If it finds one after skipping code, it is redone.
    """
    in_full: set[cst.CSTNode] = set()
    commands, programs = Commands(workspace, file.path), []
    while True:
        try:
            programs.append(_analyse(entry, file, workspace, parse, in_full, commands))
        except WorthMore as found:
            in_full.add(found.start)
            continue
        if not commands.advance():
            break
    first, *others = programs
    first.runs += (run for program in others for run in program.runs)
    first.runs[0].gaps |= dict.fromkeys(commands.gaps(Site(file, file.module)))
    return first


def _analyse(
    entry: Entry,
    file: ParsedFile,
    workspace: TrackedWorkspace,
    parse: Callable[[str], ParsedFile | None],
    in_full: set[cst.CSTNode],
    commands: Commands,
) -> Program:
    guard = _MAIN_GUARD.search(file.text)
    # What a script's main block does is of no interest unless it defines a dataclass.
    skips_main = entry.only_dataclasses and guard and "dataclass" not in file.text[guard.end() :]
    scope = module_scope(file, "" if skips_main else "__main__")
    m = Interpreter(scope, Modules(workspace, parse, scope, commands))
    m.reporters = entry.reporters

    def grant(start: cst.CSTNode, is_a_search: bool) -> None:
        if start in in_full:
            m.budget.grant_in_full()
            m.budget.grant_for_a_job()
        elif not is_a_search:
            m.budget.grant_in_full()
        else:
            is_renewed = not entry.only_leads_to_ray
            m.budget.grant_a_try(start if len(in_full) < _MOST_RESTARTS else None, is_renewed)

    grant(file.module, is_a_search=entry.only_leads_to_ray)
    top_level = _complete(m, m.run, lambda: _run_top_level(m, file))
    m.is_script = bool(top_level.jobs or guard) or is_notebook(file.path)
    target = workspace.target(file.path)
    program = Program(
        file,
        commands.target(target) if guard or top_level.jobs else target,
        m.is_script,
        [top_level],
    )
    roots = _Roots(m, entry, file)
    roots.note(top_level)
    while (chosen := roots.take_next()) is not None:
        function, side = chosen
        job = Job(None, program.target) if side is Side.WORKER else None
        run = m.new_run(side, job)
        run.root = function
        if job is not None:
            job.run = run
        is_a_search = side is Side.DRIVER or entry.only_leads_to_ray or roots.is_a_driver(function)
        grant(function.node, is_a_search)
        program.runs.append(_complete(m, run, lambda: _call_root(m, function)))  # noqa: B023
        roots.note(run)
    return program


def _complete(m: Interpreter, run: Run, start: Callable[[], object]) -> Run:
    m.reached = run.reached
    with m.running(run, TRUE, m.modules.main, is_copy=run.root is not None):
        follow(m, start)
    return run


def _run_top_level(m: Interpreter, file: ParsedFile) -> None:
    """In a notebook, a statement that raises ends its own cell and no other."""
    if not is_notebook(file.path):
        m.execute(file.module)
        return
    failed_cell = None
    for statement in file.module.body:
        if failed_cell is None or file.span(statement).cell != failed_cell:
            m.execute(cst.Module([statement]))
            if m.path == FALSE:
                m.path, failed_cell = TRUE, file.span(statement).cell


def _is_redefined(function: Function) -> bool:
    """True for a notebook's earlier draft of a function, which nothing can call any more."""
    latest = function.scope.slots.get(function.name)
    is_other = type(latest) is Function and latest is not function and latest.name == function.name
    is_top_level = function.owner is None and function.scope.parent is None
    return is_other and is_top_level and is_notebook(function.scope.file.path)


def _call_root(m: Interpreter, function: Function) -> None:
    first: list[Value] = []
    if function.owner is not None and function.binding is Binding.CLASS:
        first = [function.owner]
    elif function.owner is not None and function.binding is not Binding.STATIC:
        first = [m.call(function.owner, unknown_arguments(), m.site(function.node))]
        if function.name == "__init__":
            return
    m.path = m.logic.both(m.path, function.scope.birth)
    m.run.base = m.path
    args = unknown_arguments(*first)
    args.keywords = {name: Unknown(type_name=DATASET) for name in dataset_parameters(function)}
    invoke(m, function, args, None)


class _Roots:
    """Chooses the functions to run for want of a caller: drivers first, and callers first."""

    def __init__(self, m: Interpreter, entry: Entry, file: ParsedFile) -> None:
        self._machine = m
        self._file, self._called = file, entry.called
        self._lines = [line for line in file.text.split("\n") if _MAY_BE_ALIAS.search(line)]
        self._words: dict[cst.CSTNode, set[str]] = {}
        self._pending: dict[cst.CSTNode, Function] = {}
        self._seen = 0
        self._settled: dict[Side, set[cst.CSTNode]] = {Side.DRIVER: set(), Side.WORKER: set()}
        uses_ray = not entry.only_dataclasses
        self._feeders = self._aliased(set(entry.feeders))
        if self._feeders or (uses_ray and "Dataset" in file.text):
            self._feeders.add(DATASET)
        self._leads = [
            (Side.DRIVER, self._aliased({*(LAUNCH_WORDS if uses_ray else ()), *entry.launchers})),
            (
                Side.WORKER,
                self._aliased({*(KNOWN.report_words if uses_ray else ()), *entry.reporters}),
            ),
            (Side.DRIVER, self._feeders),
            (Side.DRIVER, self._aliased(set(KNOWN.local_words))),
        ]

    def _aliased(self, words: set[str]) -> set[str]:
        words = {word for word in words if word in self._file.text}
        lines = (line for line in self._lines if any(word in line for word in words))
        for name, alias, variable, value in _ALIAS.findall("\n".join(lines)) if words else ():
            if (name or value) in words:
                words.add(alias or variable)
        return words

    def _take_in_new_definitions(self) -> None:
        new = [f for f in self._machine.defined[self._seen :] if f.scope.file is self._file]
        self._seen = len(self._machine.defined)
        if not new or not any(leads for _, leads in self._leads):
            return
        for function in filterfalse(_is_redefined, new):
            self._pending[function.node] = function
            if self._called and self._file.key(function.node) in self._called:
                self._settled[Side.WORKER].add(function.node)
            if function.node not in self._words:
                self._words[function.node] = self._words_of(function)
        for _, leads in self._leads[:-1]:
            while more := {
                name
                for function in self._pending.values()
                if self._words[function.node] & leads
                for name in _names_of(function)
                if name not in leads
            }:
                leads |= more

    def _words_of(self, function: Function) -> set[str]:
        """A Dataset can also come to it as an argument, or from its own class's `__init__`."""
        words = words_in(function.node.body)
        if not self._feeders or words.isdisjoint(USES):
            return words
        builder = function.owner.slots.get("__init__") if function.owner is not None else None
        is_fed = type(builder) is Function and words_in(builder.node.body) & self._feeders
        return words | {DATASET} if is_fed or dataset_parameters(function) else words

    def is_a_driver(self, function: Function) -> bool:
        """Whether it most likely comes to a report only by way of a job that it launches."""
        words, (_, launchers), (_, reporters) = self._words[function.node], *self._leads[:2]
        return words & reporters <= launchers

    def note(self, run: Run) -> None:
        for side, settled in self._settled.items():
            # Within one entry the budget is shared, so a second try would get no further.
            if answers_for(run, side) or run.side is side:
                settled.update(function.node for function in run.reached)

    def take_next(self) -> tuple[Function, Side] | None:
        self._take_in_new_definitions()
        for side, leads in self._leads:
            waiting = [f for node, f in self._pending.items() if node not in self._settled[side]]
            candidates = [f for f in waiting if self._words[f.node] & leads]
            if candidates:
                mentioned = {w for f in candidates for w in self._words[f.node] if w != f.name}
                chosen = next((f for f in candidates if f.name not in mentioned), candidates[0])
                self._settled[side].add(chosen.node)
                return chosen, side
        return None


def _names_of(function: Function) -> list[str]:
    """The words by which other code calls it."""
    if function.owner is not None and function.name in ("__init__", "__call__"):
        return [function.owner.node.name.value]
    return [function.name]
