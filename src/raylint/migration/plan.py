"""Runs every step of a migration, and makes the new text of each file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import libcst as cst

from raylint.analysis.syntax.lexical import FileNames, Use
from raylint.analysis.trace.values import Api
from raylint.errors import UnreadableFile
from raylint.findings import Edit, Related
from raylint.fixing.editor import Editor
from raylint.fixing.plan import CannotFix
from raylint.migration import examples
from raylint.migration.audit import audit
from raylint.migration.checkpoints import migrate_checkpoints
from raylint.migration.classes import migrate_classes
from raylint.migration.ingest import migrate_ingest
from raylint.migration.job import Obstacle, OldJob
from raylint.migration.restoring import migrate_restoring
from raylint.migration.results import migrate_results
from raylint.migration.resuming import migrate_resuming
from raylint.migration.session import migrate_session
from raylint.migration.settings import migrate_settings
from raylint.migration.source import Source
from raylint.migration.spelling import NewImport, import_edits
from raylint.migration.tuning import migrate_tuning
from raylint.rules.api.availability import bad_imports
from raylint.rules.api.fallbacks import ASKS_ABOUT_RAY, is_behind_a_test_of_ray
from raylint.source.document import Document
from raylint.source.parsing import ParsedFile, Site
from raylint.source.tree import dotted_name

_STEPS = (
    *(migrate_session, migrate_classes, migrate_checkpoints, migrate_settings, migrate_ingest),
    # These copy text, which the others must have changed by then.
    *(migrate_results, migrate_resuming, migrate_tuning, migrate_restoring, audit),
)
_MOST_IMPORTS_OF_A_NAME = 50


class Plan(NamedTuple):
    documents: dict[str, Document]
    """The files that change. What the rules' own fixes can do is left to them."""
    obstacles: list[Obstacle]
    cautions: tuple[Related, ...]
    only_renames: bool
    """Whether the rules' safe fixes may do as much."""
    old_files: set[str]
    """Those that change, or that import what the new Ray lacks."""
    is_written: bool
    """False if a file's changes could not be put together."""
    saves_dicts: bool
    reads_dicts: bool


def plan_for(job: OldJob) -> Plan:
    for source in job.sources:
        source.uses += _uses_through_other_modules(job, source)
    for step in _STEPS:
        step(job)
    _spare_version_switches(job)
    documents, blocking = {}, len(job.obstacles)
    for source in job.sources:
        try:
            if (document := _finished(source)).data != source.file.document.data:
                documents[source.file.path] = document
        except (CannotFix, UnreadableFile, ValueError) as refusal:
            reason = refusal.reason if isinstance(refusal, CannotFix) else "it would not parse"
            first = source.uses[0].chain if source.uses else source.file.module.body[0]
            reason = f"this file cannot be rewritten, since {reason}"
            job.obstacles.append(Obstacle(Site(source.file, first), reason, examples.BY_HAND))
    has_more = job.has_unflagged_changes or any(each.has_new_logic for each in job.sources)
    broken = {
        source.file.path
        for source in job.sources
        for statement in {each.statement for each in source.names.imports.values()}
        if any(bad_imports(source.names, statement, job.release))
    }
    is_written = len(job.obstacles) == blocking
    cautions = tuple(dict.fromkeys(job.cautions))
    return Plan(
        documents,
        job.obstacles,
        cautions,
        only_renames=not has_more,
        old_files=broken | documents.keys(),
        is_written=is_written,
        saves_dicts=job.saves_dicts,
        reads_dicts=job.reads_dicts,
    )


def _spare_version_switches(job: OldJob) -> None:
    """Which Ray takes a branch is not known, so neither changing it nor leaving it is right."""
    for source in (each for each in job.sources if ASKS_ABOUT_RAY.search(each.file.text)):
        sites = (Site(source.file, node) for node in source.changed_nodes())
        guarded = {site.statement for site in sites if is_behind_a_test_of_ray(site)}
        reason = "this has old API behind a test of Ray's version, which raylint does not rewrite"
        job.obstacles += (Obstacle(site, reason, examples.VERSION_SWITCH) for site in guarded)


def _uses_through_other_modules(job: OldJob, source: Source) -> list[Use]:
    """The calls of Ray's names that come by an `import *`, or from a module of the project."""
    found, known = [], {use.chain for use in source.uses}
    for call in (node for node in source.file.nodes if type(node) is cst.Call):
        callees = [each.callee for each in job.evidence.calls(call)]
        written = {each.written if type(each) is Api else "" for each in callees}
        if len(written) != 1 or call.func in known or dotted_name(call.func) is None:
            continue
        name = call.func
        while isinstance(name, cst.Attribute):
            name = name.value
        if not (dotted := written.pop()).startswith("ray.") or not isinstance(name, cst.Name):
            continue
        if all(each in source.names.imports for each in source.names.bindings(name.value, name)):
            found.append(Use(name, call.func, dotted, dotted))
    return found


def _finished(source: Source) -> Document:
    """Imports are settled one at a time, on the new text, since each moves its neighbours."""
    document = _edited(source.file.document, source.edits())
    # Other tidying spares a name that is also the text of a string, as a metric's key often is.
    left = (e for e in source.spelling.left_over() if not source.is_exported(e.name))
    is_listed = "__all__" in source.names.words
    for dead in [
        *source.dead_imports,
        *((e.name, e.loaded) for e in left if not is_listed and _is_a_key(source, e.name)),
    ]:
        document = _until_done(document, lambda names: _removal(names, dead))  # noqa: B023
    for needed in sorted(source.spelling.new_imports, key=_in_isorts_order):
        document = _until_done(document, lambda names: import_edits(names, needed))  # noqa: B023
    if source.helper_names and source.spelling.new_imports:
        document = _until_done(document, lambda names: _spacing(names, source.helper_names))
    return document


def _is_a_key(source: Source, name: str) -> bool:
    return name.islower() and any(f"{q}{name}{q}" in source.file.text for q in "'\"")


def _spacing(names: FileNames, helpers: set[str]) -> Sequence[Edit]:
    """A file's first import may have been put right above a helper."""
    file, editor = names.file, Editor(names)
    for above, each in pairwise(file.module.body):
        is_helper = isinstance(each, cst.FunctionDef) and each.name.value in helpers
        if (
            is_helper
            and len(each.leading_lines) < 2
            and file.span(above).cell == file.span(each).cell
        ):
            editor.replace_text(start := file.extent(each)[0], start, editor.newline)
    return editor.plan.edits


def _in_isorts_order(needed: NewImport) -> tuple[bool, str]:
    return needed.statement.startswith("from"), needed.statement


def _edited(document: Document, edits: Sequence[Edit]) -> Document:
    return Document(document.path, document.edited(edits)) if edits else document


def _until_done(document: Document, next_edits: Callable[[FileNames], Sequence[Edit]]) -> Document:
    for _ in range(_MOST_IMPORTS_OF_A_NAME):
        if not (edits := next_edits(FileNames(ParsedFile(document)))):
            return document
        document = _edited(document, edits)
    raise CannotFix("a name that it needs cannot be imported in time")


def _removal(names: FileNames, dead: tuple[str, str]) -> Sequence[Edit]:
    for each in names.imports.values():
        if (each.name, each.loaded) == dead:
            editor, aliases = Editor(names), each.statement.names
            if isinstance(aliases, cst.ImportStar) or len(aliases) == 1:
                editor.remove_statement(each.statement)
            else:
                editor.remove_item(aliases, each.alias)
            return editor.safe("").edits
    return ()
