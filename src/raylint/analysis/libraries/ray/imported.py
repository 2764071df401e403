"""The calls at the top level of a module, which run wherever it is imported."""

from __future__ import annotations

from raylint.analysis.machine.state import Machine
from raylint.analysis.trace.logic import TRUE
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Imported, Module
from raylint.knowledge.worker_api import WORKER_API


def note_call_on_import(m: Machine, call: Call) -> None:
    if m.run.importer is None:
        return
    *_, outermost = call.stack()
    if top_level := m.modules.surroundings.top_levels.get(outermost.site.file.path):
        top_level.calls.append(call)
    if call.name in WORKER_API and m.path == TRUE:
        m.modules.worker_calls.setdefault(outermost.frame.scope.globals, []).append(call)


def calls_on_import(m: Machine) -> list[Call]:
    """Those in the modules that the entry's top level imports, and that those import in turn."""
    scopes = [m.modules.main] if m.modules.worker_calls else []
    for scope in scopes:
        for value in scope.slots.values():
            module = value.module if type(value) is Imported else value
            path = module.location.path if type(module) is Module else None
            if (imported := m.modules.scopes.get(path or "")) and imported not in scopes:
                scopes.append(imported)
    return [call for scope in scopes for call in m.modules.worker_calls.get(scope, ())]
