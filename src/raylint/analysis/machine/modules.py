"""The project's modules, as one entry file sees them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from raylint.analysis.machine.commands import Commands
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.surroundings import Surroundings
from raylint.analysis.trace.values import Api, Imported, Module, Scope, Value, options_of
from raylint.knowledge.names import usual_name
from raylint.project.imports import ModuleLocation
from raylint.project.roots import folders_above
from raylint.project.workspace import TrackedWorkspace
from raylint.source.parsing import ParsedFile, Site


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
        self.drivers_roots: dict[str, Site] = {}
        """Those that the driver's own code adds, and where."""
        self._common_roots: set[str] = set()
        is_set = partial(workspace.is_set_at_launch, main.file.path)
        mounts = partial(workspace.mount_paths, main.file.path)
        self.surroundings = Surroundings(self._imported_texts, is_set, mounts)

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
                if self.drivers_roots and not self._is_found_anyway(first, importer, own + scripts):
                    self._note_off_the_path(location)
                return found
        return None if any(each.path for each in candidates) else api(dotted)

    def note_common_roots(self, roots: list[str]) -> None:
        """A worker, or a module wherever it is imported, adds these."""
        self._common_roots.update(roots)
        found = self.surroundings.off_the_path
        for place in [each for each in found if os.path.dirname(each) in roots]:
            del found[place]

    def _is_found_anyway(self, name: str, importer: str, roots: list[str]) -> bool:
        """Any folder above the script may be the working one, which Ray passes on."""
        above = folders_above(os.path.dirname(self.main.file.path))
        added = (root for root in self.added_roots if root in self._common_roots)
        roots = [*roots, *added, *(each for each in above if each in self.drivers_roots)]
        return bool(self.workspace.imports.top_level(name, importer, roots))

    def _note_off_the_path(self, location: ModuleLocation) -> None:
        for place in location.folders or [location.path or ""]:
            if site := self.drivers_roots.get(os.path.dirname(place)):
                self.surroundings.off_the_path[place] = site

    def _imported_texts(self) -> Iterator[str]:
        """Of the modules that were run, those that they import, and the packages of both."""
        paths = set(self.scopes)
        for scope in filter(None, self.scopes.values()):
            for value in (each for held in scope.slots.values() for each in options_of(held)):
                module = value.module if type(value) is Imported else value
                if type(module) is Module:
                    inner = (
                        self.below(module.location, [value.name])
                        if type(value) is Imported
                        else None
                    )
                    paths.update(each.location.path or "" for each in (module, inner) if each)
        paths |= {os.path.join(os.path.dirname(path), "__init__.py") for path in paths if path}
        for path in sorted(paths - {"", self.main.file.path}):
            if self.workspace.is_file(path):
                with suppress(OSError):
                    yield self.workspace.read(path).decode(errors="replace")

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
