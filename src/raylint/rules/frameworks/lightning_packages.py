"""Which of Lightning's two packages a `Trainer` is from, and which of them Ray builds on."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from raylint.analysis.syntax.scopes import words_in
from raylint.analysis.trace.runs import Program
from raylint.analysis.trace.values import Api, Obj, Value
from raylint.findings import Span
from raylint.knowledge.libraries import lightning
from raylint.knowledge.versions import Target
from raylint.rules.frameworks.lightning_trainers import (
    CONSTRUCTORS,
    RAY_STRATEGIES,
    Trainer,
    classes_of,
    listed,
)
from raylint.source.parsing import ParsedFile, Site
from raylint.source.tree import dotted_name, walk

_BRIDGE_CLASSES = {*RAY_STRATEGIES.values(), lightning.RAY_ENVIRONMENT, *lightning.RAY_CALLBACKS}
_PACKAGES = (lightning.PACKAGE, lightning.OLD_PACKAGE)


def package_of(program: Program, trainer: Trainer) -> str | None:
    """None if that depends on what is installed, as it does with Ray's own order of imports."""
    call, made = trainer.construction, trainer.value
    lineage = made.cls.lineage if type(made) is Obj and made.cls is not None else []
    bases = [
        (base, Site(cls.scope.file, written.value))
        for cls in lineage
        for base, written in zip(cls.bases, cls.node.bases, strict=True)
    ]
    named = call.site.at(getattr(call.site.node, "func", call.site.node))
    for value, site in bases or [(call.callee, named)]:
        if type(value) is Api and value.type_name in CONSTRUCTORS:
            package = value.written.partition(".")[0]
            return package if _is_imported_outright(site) else _first_choice(program, package)
    return None


def _is_imported_outright(use: Site) -> bool:
    name = (dotted_name(use.node) or "").partition(".")[0]
    sites = [site for package in _PACKAGES for site in _imports_of(use.file, package)]
    binding = [site for site in sites if name in words_in(site.node)]
    return bool(binding) and all(map(_is_certain, binding))


def _first_choice(program: Program, package: str) -> str | None:
    """The analysis takes both packages for one, so it does not keep alternative imports apart."""
    other = next(each for each in _PACKAGES if each != package)
    doubtful = [s for f in program.files for s in _imports_of(f, other) if not _is_certain(s)]
    if not doubtful:
        return package
    new = (site for file in program.files for site in _imports_of(file, lightning.PACKAGE))
    return lightning.OLD_PACKAGE if any(map(_is_fallback, new)) else None


def rays_parts(trainer: Trainer) -> Iterator[tuple[Value, str]]:
    """The strategy, plugins and callbacks that derive from one of Ray's, with that class."""
    for name in ("strategy", "plugins", "callbacks"):
        for given in trainer.given(name, trainer.construction.path):
            for part in listed(given):
                classes = (each for each in classes_of(part) if each in _BRIDGE_CLASSES)
                yield from ((part, each) for each in classes)


def prefers_new_package(target: Target, bridge_class: str) -> bool:
    since = lightning.PREFERS_NEW_PACKAGE_FROM
    return any(bridge_class.startswith(home) and target.since(*since[home]) for home in since)


def sign_of_new_package(program: Program, target: Target) -> tuple[Site | Span, str] | None:
    """A pin or an import that shows `lightning` to be installed."""
    new, old = ([p for p in target.pins if p.package == name] for name in lightning.DISTRIBUTIONS)
    if new:
        return new[0].span, f"this installs {lightning.PACKAGE}"
    for site in (each for file in program.files for each in _imports_of(file, lightning.PACKAGE)):
        if _is_certain(site) or (not old and _is_fallback(site)):
            return site, f"this needs {lightning.PACKAGE}"
    return None


def _imports_of(file: ParsedFile, package: str) -> Iterator[Site]:
    nodes = file.nodes if package in file.text else ()
    return (Site(file, node) for node in nodes if _loads(node, package))


def _loads(node: cst.CSTNode, package: str) -> bool:
    if isinstance(node, cst.ImportFrom):
        modules = [] if node.relative else [node.module]
    else:
        modules = [each.name for each in node.names] if isinstance(node, cst.Import) else []
    return any((dotted_name(each) or "").partition(".")[0] == package for each in modules)


def _is_certain(site: Site) -> bool:
    """An import under `try` or `if` is written for environments that lack it, too."""
    return not any(isinstance(each, cst.Try | cst.If) for each in site.file.ancestors(site.node))


def _is_fallback(site: Site) -> bool:
    """Whether it stands in for the old package. But the new one installs the old one as well."""
    attempt = site.file.enclosing(site.node, cst.Try)
    if attempt is None or site.file.enclosing(site.node, cst.ExceptHandler) is None:
        return False
    return any(_loads(each, lightning.OLD_PACKAGE) for each in walk(attempt.body))
