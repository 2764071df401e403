"""The project's modules, as one entry file sees them."""

from __future__ import annotations

import os
from collections.abc import Callable

from raylint.analysis.machine.commands import Commands
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Api, Module, Scope, Value
from raylint.knowledge.names import usual_name
from raylint.project.imports import ModuleLocation
from raylint.project.workspace import TrackedWorkspace
from raylint.source.parsing import ParsedFile


def api(written: str) -> Api:
    name = usual_name(written)
    return Api(written, type_name=name, term=hash(name))


class Modules:
    def __init__(
        self,
        workspace: TrackedWorkspace,
        parse: Callable[[str], ParsedFile | None],
        main: Scope,
        commands: Commands,
    ) -> None:
        self.workspace = workspace
        self.parse = parse
        self.main = main
        self.commands = commands
        self.scopes: dict[str, Scope | None] = {main.file.path: main}
        """The globals of each module that has been run; None for one that cannot be read."""
        self.worker_calls: dict[Scope, list[Call]] = {}
        """The calls of Ray's worker API that each module's top level always makes."""
        self.added_roots: list[str] = []
        """What the code has put on `sys.path`."""

    def absolute(self, dotted: str, importer: str) -> Value | None:
        """What `import a.b.c` loads; None for a part of the project that is not there."""
        first, *rest = dotted.split(".")
        own, scripts = (
            self.workspace.import_roots(path) for path in (importer, self.main.file.path)
        )
        roots = list(dict.fromkeys([*self.added_roots, *own, *scripts]))
        if importer != self.main.file.path and self._is_in_package(importer):
            # A module of a package does not have its own folder on the path.
            roots.append(roots.pop(roots.index(own[0])))
        candidates = self.workspace.imports.top_level(first, importer, roots)
        for location in candidates:
            if (found := self.below(location, rest)) is not None:
                return found
        return None if any(each.path for each in candidates) else api(dotted)

    def relative(self, dotted: str, level: int, importer: str) -> Module | None:
        package = self.workspace.imports.package_of(importer, level)
        return self.below(package, dotted.split(".") if dotted else [])

    def below(self, package: ModuleLocation, names: list[str]) -> Module | None:
        location: ModuleLocation | None = package
        for name in names:
            location = location and self.workspace.imports.within(location.folders, name)
        return Module(location, term=hash(location)) if location else None

    def _is_in_package(self, path: str) -> bool:
        return self.workspace.is_file(os.path.join(os.path.dirname(path), "__init__.py"))
