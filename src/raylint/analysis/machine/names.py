"""Variables and imports. A project module is run only when a value is needed from it."""

from __future__ import annotations

import builtins
import os

import libcst as cst

from raylint.analysis.machine.modules import api
from raylint.analysis.machine.state import Machine
from raylint.analysis.syntax.scopes import bound_name
from raylint.analysis.trace.gaps import Gap, Why
from raylint.analysis.trace.logic import TRUE
from raylint.analysis.trace.members import home_of
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Load
from raylint.analysis.trace.surroundings import TopLevel
from raylint.analysis.trace.values import (
    MISSING,
    Api,
    Choice,
    Const,
    Imported,
    Module,
    Scope,
    Unknown,
    Value,
    exact_items,
    fixed,
)
from raylint.knowledge.names import star_exports
from raylint.source.parsing import ParsedFile, Site
from raylint.source.tree import dotted_name

_BUILTINS = {
    name: api(f"builtins.{name}") for name in (*dir(builtins), "exit", "quit") if name != "_"
}


def module_scope(file: ParsedFile, name: str) -> Scope:
    return Scope(file=file, slots={"__name__": Const(name), "__file__": Const(file.path)})


def load_name(m: Machine, node: cst.Name) -> Value:
    name = node.value
    scope = home_of(m.frame.scope, name)
    if scope is None:
        return _BUILTINS.get(name) or Unknown(term=hash(name))
    m.note_read(node, scope.slots[name])
    value = variable(m, scope, name)
    if m.run.jobs and m.is_recording and m.run.jobs[0].run is not None:
        m.record(Load(m.site(node), m.path, m.context, scope, name, value))
    return value


def variable(m: Machine, scope: Scope, name: str) -> Value:
    value = scope.slots[name]
    if type(value) is Imported:
        return resolved(m, value)
    if type(value) is Choice and any(type(each) is Imported for _, each in value.options):
        value = m.choose((gate, resolved(m, each)) for gate, each in value.options)
    return m.present(value)


def resolved(m: Machine, value: Value) -> Value:
    return module_attribute(m, value.module, value.name) if type(value) is Imported else value


def bind(m: Machine, name: str, value: Value, site: Site | None = None) -> None:
    scope = m.frame.scope
    m.store(scope.outer_names.get(name, scope), name, value, site)


def globals_of(m: Machine, module: Module) -> Scope | None:
    path, scopes = module.location.path, m.modules.scopes
    if path is None:
        return None
    if path not in scopes:
        base = os.path.basename(path)
        if not m.budget.admits_something_new(m.run.serves_a_job):
            m.run.unseen.is_open = True
            m.note_gap(Gap(m.statement, Why.CALL_BUDGET, f"{base} is too costly to follow", base))
            return None
        file = m.modules.parse(path)
        if file is None:
            m.note_gap(Gap(m.statement, Why.UNREADABLE, f"{base} cannot be read"))
        name = os.path.splitext(base)[0]
        scope = scopes[path] = module_scope(file, name) if file is not None else None
        if scope is not None:
            m.budget.charge_for_parsing(scope.file.text)
            _run_imported(m, scope)
    return scopes[path]


def _run_imported(m: Machine, scope: Scope) -> None:
    run = m.new_run(Side.DRIVER)
    # What is given up here is lost to the importer, and is paid for from its budget.
    run.gaps, run.unseen, run.importer = m.run.gaps, m.run.unseen, m.run
    with m.running(run, TRUE, scope, is_copy=False, records=False):
        m.modules.surroundings.top_levels[scope.file.path] = TopLevel(m.frame)
        m.execute(scope.file.module)


def module_attribute(m: Machine, module: Module, name: str) -> Value:
    scope = globals_of(m, module)
    value = scope.slots.get(name) if scope is not None else None
    seen = set()
    # Re-exports are followed in a loop, because two modules can import a name from each other.
    while type(value) is Imported and value not in seen:
        seen.add(value)
        module, name = value.module, value.name
        scope = globals_of(m, module)
        value = scope.slots.get(name) if scope is not None else None
    if scope is not None and value is not None and type(value) is not Imported:
        return variable(m, scope, name)
    return m.modules.below(module.location, [name]) or Unknown(term=hash((module.term, name)))


def execute_import(m: Machine, node: cst.Import) -> None:
    importer = m.frame.scope.file.path
    for alias in node.names:
        dotted = dotted_name(alias.name) or ""
        loaded = m.modules.absolute(dotted, importer)
        if alias.asname is None and "." in dotted:
            first = dotted.partition(".")[0]
            loaded = api(first) if type(loaded) is Api else m.modules.absolute(first, importer)
        bind(m, bound_name(alias), loaded or Unknown())


def execute_import_from(m: Machine, node: cst.ImportFrom) -> None:
    importer, dotted = m.frame.scope.file.path, dotted_name(node.module) or ""
    if node.relative:
        source: Value | None = m.modules.relative(dotted, len(node.relative), importer)
    else:
        source = m.modules.absolute(dotted, importer)
    if isinstance(node.names, cst.ImportStar):
        for name in _exported(m, source):
            bind(m, name, _member(m, source, name))
        return
    for alias in node.names:
        bind(m, bound_name(alias), _member(m, source, dotted_name(alias.name) or ""))


def _member(m: Machine, source: Value | None, name: str) -> Value:
    if type(source) is Module:
        if source.location.path is None and m.modules.below(source.location, [name]) is None:
            # A plain folder that happens to share its name with an installed package.
            return api(f"{os.path.basename(source.location.folders[0])}.{name}")
        return Imported(source, name)
    return api(f"{source.written}.{name}") if type(source) is Api else Unknown()


def _exported(m: Machine, source: Value | None) -> list[str]:
    if type(source) is Api:
        return star_exports(source.written)
    scope = globals_of(m, source) if type(source) is Module else None
    if scope is None:
        return []
    listed = exact_items(scope.slots.get("__all__", MISSING))
    names = map(fixed, listed) if listed is not None else scope.slots
    return [name for name in names if type(name) is str and (listed or not name.startswith("_"))]
