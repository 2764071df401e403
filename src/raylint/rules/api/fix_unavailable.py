"""Replaces a name that the target Ray lacks by the one under which it has the same thing."""

from __future__ import annotations

import libcst as cst

from raylint.analysis.syntax.lexical import Import, Use
from raylint.findings import Fix
from raylint.fixing.editor import Editor
from raylint.fixing.moved_imports import move_imports
from raylint.fixing.plan import CannotFix
from raylint.knowledge import migration, timeline
from raylint.knowledge.timeline import Release
from raylint.rules.api.availability import BadImport, still_works
from raylint.rules.api.fix_keywords import gather_metrics
from raylint.rules.api.fix_names import repoint
from raylint.source.tree import dotted_name

_NO_EQUIVALENT = "this Ray has nothing that can take its place as it is used here"


def mend_import(editor: Editor, bad: BadImport, release: Release) -> Fix:
    new_names = {each: _new_name(editor, each, release) for each in bad.imports}
    moves = {}
    for imported, new in new_names.items():
        module, _, member = new.rpartition(".")
        if isinstance(imported.statement, cst.Import):
            _rename_module(editor, imported, new)
        elif member == dotted_name(imported.alias.name):
            moves[imported] = module
        else:
            raise CannotFix
        for use in _uses_through(editor, imported):
            _adapt_call(editor, use, new, release)
        if new in migration.CHECKPOINT_CLASSES:
            lost = "|".join(sorted(migration.LOST_CHECKPOINT_METHODS))
            editor.only_if_unread(rf"\b{imported.name}\.(?:{lost})\b")
    move_imports(editor, moves)
    return editor.safe(f"import {', '.join(new_names.values())}")


def _uses_through(editor: Editor, imported: Import) -> list[Use]:
    own = set(editor.names.uses_of(imported))
    if editor.names.meaning(imported.name, imported.statement) is None:
        raise CannotFix(f"`{imported.name}` is bound to something else as well")
    uses = (use for use in editor.names.ray_uses if use.name in own)
    return [use for use in uses if f"{use.dotted}.".startswith(f"{imported.loaded}.")]


def _new_name(editor: Editor, imported: Import, release: Release) -> str:
    old, uses = imported.loaded, _uses_through(editor, imported)
    for new in migration.other_names(old, release):
        if all(_would_work(editor, use, old, new, release) for use in uses):
            return new
    raise CannotFix(_NO_EQUIVALENT)


def _would_work(editor: Editor, use: Use, old: str, new: str, release: Release) -> bool:
    whole = new + use.dotted[len(old) :]
    if whole != new and timeline.holds(new, "module", release):
        member = timeline.with_parents(whole)[new.count(".") + 1]
        if not timeline.is_offered(member, release):
            return False
    return still_works(editor.names, use.chain, whole, release)


def _rename_module(editor: Editor, imported: Import, new: str) -> None:
    editor.replace(imported.alias.name, new)
    for use in _uses_through(editor, imported) if imported.alias.asname is None else ():
        editor.replace(use.part(imported.loaded), new)


def _adapt_call(editor: Editor, use: Use, new: str, release: Release) -> None:
    """The report that went away took its metrics as keywords."""
    call = editor.names.call_of(use.chain)
    if call is None or new not in migration.REPORTS:
        return
    keywords = {each.keyword.value for each in call.args if each.keyword is not None}
    metrics = sorted(keywords - timeline.words(new, "takes", release))
    if metrics or (call.args and call.args[0].star == "**"):
        gather_metrics(editor, call, metrics)


def mend_use(editor: Editor, use: Use, absent: str, release: Release) -> Fix:
    # A member of an absent module may have gone to a place of its own, so the longest comes first.
    for old in reversed(timeline.with_parents(use.dotted)[absent.count(".") :]):
        for new in migration.other_names(old, release):
            if _would_work(editor, use, old, new, release):
                repoint(editor, {use.part(old): new})
                _adapt_call(editor, use, new, release)
                return editor.safe(f"use {new}")
    raise CannotFix(_NO_EQUIVALENT)
