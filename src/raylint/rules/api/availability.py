"""The imports and uses, in a file, of names that a Ray release lacks or that only raise there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames, Import, Use, source_module
from raylint.analysis.trace.runs import Side
from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.values import Api, Class, Obj, Value
from raylint.knowledge import migration, timeline, uncharted
from raylint.knowledge.migration import absence
from raylint.knowledge.timeline import Absence, Release
from raylint.rules.api.fallbacks import is_excused
from raylint.rules.api.rejections import written_base, written_class
from raylint.source.tree import dotted_name


class BadImport(NamedTuple):
    node: cst.CSTNode
    absence: Absence
    imports: list[Import]
    """All that a `from` import names, if it is its module that is absent."""
    call: cst.Call | None = None
    """Where a name that can be imported raises."""


def _absent(names: FileNames, dotted: str, release: Release) -> Absence | None:
    found = absence(dotted, release)
    if found is None and release.is_charted and (found := migration.invention(dotted)):
        return None if _is_patched_in(names, found.name) else found
    return found


def _is_patched_in(names: FileNames, dotted: str) -> bool:
    """Whether the file may itself put the name into Ray's module."""
    member = dotted.rpartition(".")[2]
    return bool(re.search(rf"""\.{member} *=[^=]|setattr\(.*["']{member}["']""", names.file.text))


def bad_imports(
    names: FileNames, statement: cst.Import | cst.ImportFrom, release: Release
) -> Iterator[BadImport]:
    aliases = () if isinstance(statement.names, cst.ImportStar) else statement.names
    imports = [names.imports[alias] for alias in aliases]
    if isinstance(statement, cst.ImportFrom) and (
        found := _absent(names, source_module(statement), release)
    ):
        if not is_excused(names, statement):
            yield BadImport(statement, found, imports)
        return
    for imported in imports:
        found = _absent(names, imported.loaded, release)
        if found is None or is_excused(names, statement):
            continue
        if found.at_import:
            yield BadImport(imported.alias, found, [imported])
        elif call := _first_call(names, imported):
            yield BadImport(imported.alias, found, [imported], call)


def _first_call(names: FileNames, imported: Import) -> cst.Call | None:
    """Of the name itself, or of a class method such as `from_checkpoint`."""
    calls = (names.call_of(names.chain_from(use)) for use in names.uses_of(imported))
    return next((call for call in calls if call and not is_excused(names, call)), None)


def bad_uses(names: FileNames, release: Release) -> Iterator[tuple[Use, Absence]]:
    """Those that would still fail once their import is mended."""
    for use in names.ray_uses:
        found = _absent(names, use.dotted, release)
        if found and any(f"{e}.".startswith(f"{found.name}.") for e in _imported_with(names, use)):
            found = _lost_in_the_move(use, found, release)
        if found is None:
            continue
        if not found.at_import and names.call_of(use.chain) is None:
            continue
        parent = names.file.parent(use.chain)
        is_assigned = isinstance(parent, cst.AssignTarget) and found.name == use.dotted
        if not is_assigned and not is_excused(names, use.chain):
            yield use, found


def _lost_in_the_move(use: Use, moved: Absence, release: Release) -> Absence | None:
    """A member that the class does not have in its new place, such as `Checkpoint.from_dict`."""
    member = use.dotted[len(moved.name) + 1 :].partition(".")[0]
    new = next(migration.other_names(moved.name, release), None)
    if new in migration.CHECKPOINT_CLASSES and member in migration.LOST_CHECKPOINT_METHODS:
        return moved._replace(name=f"{moved.name}.{member}")
    return None


def _imported_with(names: FileNames, use: Use) -> Iterator[str]:
    return (names.imports[each].loaded for each in names.bindings(use.name.value, use.name))


def absent_method(call: Call, side: Side, release: Release) -> Absence | None:
    """For a method of something that Ray made: a checkpoint, a trainer, the context."""
    owner = call.name.rpartition(".")[0]
    if not call.method or not call.name.startswith("ray.") or call.method == "__init__":
        return None
    if cls := uncharted.class_of(owner):
        return absence(f"{cls}.{call.method}", release)
    if owner.endswith(migration.CHECKPOINT_ENDINGS) and timeline.is_library_name(owner):
        is_new_kind = release.minor >= migration.NO_DICT_CHECKPOINTS_FROM
        # A checkpoint made from a class that is gone has been reported at that class.
        if not is_new_kind or absence(owner, release):
            return None
        return absence(f"ray.train.Checkpoint.{call.method}", release)
    if owner == "ray.train.get_context()" and side is not Side.WORKER:
        return None  # There, get_context() is itself the mistake.
    cls = owner if owner.endswith(".get_context()") else written_class(call.receiver)
    if cls is None or absence(cls, release):
        return None
    return absence(f"{cls}.{call.method}", release)


def absent_attribute(owner: Value, name: str, release: Release) -> Absence | None:
    """For what is read from a result or a checkpoint."""
    if type(owner) is Obj and name in owner.slots:
        return None
    kind = owner.type_name
    is_checkpoint = kind.endswith(migration.CHECKPOINT_ENDINGS) and timeline.is_library_name(kind)
    if is_checkpoint and not kind.startswith(migration.AIR_CHECKPOINT):
        return uncharted.absence(f"ray.train.Checkpoint.{name}", release)
    cls = uncharted.class_of(kind)
    return uncharted.absence(f"{cls}.{name}", release) if cls else None


def absent_through_alias(call: Call, node: cst.Call, release: Release) -> Absence | None:
    """For a callee that the imports do not name: `cls.restore`, or one from an `import *`."""
    func, values = node.func, call.frame.values
    if type(call.callee) is not Api or values.get(func) is not call.callee:
        return None
    name = call.callee.written
    if isinstance(func, cst.Attribute) and type(owner := values.get(func.value)) is Class:
        name = f"{written_base(owner)}.{func.attr.value}"
    found = absence(name, release)
    # Any earlier part of the name is reported where it is written.
    if found is None or found.name != name:
        return None
    names = FileNames(call.site.file)
    if isinstance(func, cst.Name):
        return None if names.bindings(func.value, func) else found
    is_written_here = isinstance(func, cst.Attribute) and name.endswith(f".{func.attr.value}")
    return found if is_written_here and not _is_imported_from_ray(names, func) else None


def _is_imported_from_ray(names: FileNames, chain: cst.CSTNode) -> bool:
    first = (dotted_name(chain) or "").partition(".")[0]
    imports = (names.imports.get(each) for each in names.bindings(first, chain))
    return any(each and each.loaded.partition(".")[0] == "ray" for each in imports)


def still_works(names: FileNames, chain: cst.CSTNode, new: str, release: Release) -> bool:
    """Whether a use would work if its chain of attributes meant `new`."""
    if absence(new, release):
        return False
    call = names.call_of(chain)
    if call is None:
        return True
    keywords = {each.keyword.value for each in call.args if each.keyword is not None}
    # The keywords of a report are gathered into a dict.
    if timeline.holds(new, "arity", release) and new not in migration.REPORTS:
        refused = timeline.words(new, "rejects", release)
        if not keywords <= timeline.words(new, "takes", release) - refused:
            return False
    is_checkpoint = new.startswith(migration.CHECKPOINT_CLASSES)
    return not is_checkpoint or migration.LOST_CHECKPOINT_METHODS.isdisjoint(_members(names, call))


def _members(names: FileNames, made: cst.Call) -> Iterator[str]:
    """The attributes that are read from a result, directly or through its variable."""
    holders: list[cst.CSTNode] = [made]
    if isinstance(statement := names.file.parent(made), cst.Assign):
        variable = dotted_name(statement.targets[0].target) or ""
        holders += names.uses(variable, next(names.scopes_around(made)))
    parents = map(names.file.parent, holders)
    return (each.attr.value for each in parents if isinstance(each, cst.Attribute))
