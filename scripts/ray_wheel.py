"""Reads what importing Ray would give from the text of its wheel. Nothing in it is run."""

from __future__ import annotations

import ast
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from raylint.knowledge.timeline import with_parents

Trees = dict[tuple[str, int], ast.Module]


class Definition(NamedTuple):
    module: str
    node: ast.stmt


class Reference(NamedTuple):
    """What `from module import name` binds."""

    module: str
    name: str


class Wheel:
    def __init__(self, path: Path, earlier: Trees) -> None:
        """`earlier` holds the trees of the release before, most of whose files are the same."""
        self._archive = zipfile.ZipFile(path)
        self._earlier = earlier
        self.trees: Trees = {}
        # Up to Ray 2.2 the package lies in a data folder of the wheel.
        paths = {e.filename.rpartition(".data/purelib/")[2]: e for e in self._archive.infolist()}
        self.files = {
            path[:-3].removesuffix("/__init__").replace("/", "."): info
            for path, info in paths.items()
            if path.startswith("ray/") and path.endswith(".py")
        }
        if "ray.train" not in self.files:
            raise ValueError(f"{path} does not hold ray.train")

    @cached_property
    def modules(self) -> frozenset[str]:
        """With the folders that have no `__init__.py`, which can be imported all the same."""
        return frozenset(parent for module in self.files for parent in with_parents(module))

    def is_package(self, module: str) -> bool:
        return module not in self.files or self.files[module].filename.endswith("__init__.py")

    def body(self, module: str) -> list[ast.stmt]:
        if (info := self.files.get(module)) is None:
            return []
        key = (module, info.CRC)
        if key not in self.trees:
            with warnings.catch_warnings(action="ignore"):
                self.trees[key] = self._earlier.get(key) or ast.parse(self._archive.read(info))
        return self.trees[key].body


class Ray:
    """One release, with Train V2 on or off."""

    def __init__(self, wheel: Wheel, v2: bool) -> None:
        self.wheel = wheel
        self.v2 = v2
        self._names: dict[str, dict[str, Definition | Reference]] = {}
        self._imports: dict[str, set[str]] = {}

    def truth(self, test: ast.expr) -> bool | None:
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            inner = self.truth(test.operand)
            return None if inner is None else not inner
        if isinstance(test, ast.Compare) and last_name(test.left) == "__name__":
            return False
        name = last_name(test.func if isinstance(test, ast.Call) else test)
        return {"TYPE_CHECKING": False, "is_v2_enabled": self.v2, "log_once": True}.get(name)

    def certain(self, body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
        """The statements of a block, with the arm taken in place of each `if` that is decided."""
        for statement in body:
            if isinstance(statement, ast.If) and (truth := self.truth(statement.test)) is not None:
                yield from self.certain(statement.body if truth else statement.orelse)
            else:
                yield statement

    def possible(self, body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
        """The statements that a block may run, with the likeliest of two rivals last."""
        for statement in self.certain(body):
            if isinstance(statement, ast.Try):
                handlers = [each for handler in statement.handlers for each in handler.body]
                yield from self.possible([*handlers, *statement.body, *statement.orelse])
            elif isinstance(statement, ast.If | ast.With):
                yield from self.possible([*getattr(statement, "orelse", ()), *statement.body])
            else:
                yield statement

    def names(self, module: str) -> dict[str, Definition | Reference]:
        if module not in self._names:
            names = self._names[module] = {}
            for statement in self.possible(self.wheel.body(module)):
                names.update(self._bound_by(statement, module))
        return self._names[module]

    def _bound_by(self, statement: ast.stmt, module: str) -> dict[str, Definition | Reference]:
        if not isinstance(statement, ast.ImportFrom):
            return dict.fromkeys(names_bound_by(statement), Definition(module, statement))
        source = self._source_of(statement, module)
        if statement.names[0].name == "*":
            return {name: each for name, each in self.names(source).items() if name[0] != "_"}
        return {each.asname or each.name: Reference(source, each.name) for each in statement.names}

    def _source_of(self, statement: ast.ImportFrom, module: str) -> str:
        parts = module.split(".")
        kept = len(parts) - statement.level + self.wheel.is_package(module)
        return ".".join(filter(None, [*parts[: kept if statement.level else 0], statement.module]))

    def definition(self, module: str, name: str) -> Definition | None:
        found = self.names(module).get(name)
        seen = set()
        while isinstance(found, Reference) and found not in seen:
            seen.add(found)
            found = self.names(found.module).get(found.name)
        return found if isinstance(found, Definition) else None

    def loaded_by(self, module: str) -> set[str]:
        """The modules of Ray that importing this one may load."""
        loaded, pending = {module}, [module]
        while pending:
            new = self._imported_by(pending.pop()) - loaded
            loaded |= new
            pending += new
        return loaded

    def _imported_by(self, module: str) -> set[str]:
        if module not in self._imports:
            named = [module]
            for statement in self.possible(self.wheel.body(module)):
                if isinstance(statement, ast.Import):
                    named += (alias.name for alias in statement.names)
                elif isinstance(statement, ast.ImportFrom):
                    source = self._source_of(statement, module)
                    named += (f"{source}.{alias.name}" for alias in statement.names)
            parents = {parent for name in named for parent in with_parents(name)}
            self._imports[module] = parents & self.wheel.modules
        return self._imports[module]


def last_name(node: ast.expr | None) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def names_bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Import):
        return [(each.asname or each.name).partition(".")[0] for each in statement.names]
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    targets = [statement.target] if isinstance(statement, ast.AnnAssign) else targets
    nodes = (node for target in targets for node in ast.walk(target))
    return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
