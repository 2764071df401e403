"""Quick fixes, "ignore on this line" and "fix all"."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from lsprotocol import types

from raylint.engine.baseline import Baselines
from raylint.engine.checker import Checker
from raylint.engine.edits import by_file
from raylint.engine.noqa import NEVER_SILENCED
from raylint.engine.objections import is_exported
from raylint.engine.promises import promised
from raylint.engine.repair import repair
from raylint.findings import Finding, Fix, place_of
from raylint.server.view import View
from raylint.source.document import Document
from raylint.source.silencing import silencing_edits
from raylint.source.stack import on_deep_stack

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.raylint"
FIX_NOTEBOOK = f"notebook.{FIX_ALL}"
"""What VS Code asks for once when a notebook is saved, where it would ask FIX_ALL of each cell."""


class Actions:
    def __init__(self, checker: Checker, view: View, has_versioned_edits: bool) -> None:
        self._checker, self._view, self._has_versioned_edits = checker, view, has_versioned_edits

    def answer(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        path, only = self._view.path_of(params.text_document.uri), params.context.only
        if path is None or not self._checker.named_files([path]):
            return []
        kinds = [QUICK_FIX, FIX_ALL]
        if only:
            asked = tuple(f"{getattr(each, 'value', each)}." for each in only)
            kinds = [kind for kind in (*kinds, FIX_NOTEBOOK) if f"{kind}.".startswith(asked)]
        here = list(self._findings_at(params)) if QUICK_FIX in kinds else []
        actions = [*self._quick_fixes(path, here), *self._ignores(here)]
        # Some editors ask at every move of the cursor.
        is_idle = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
        if only or here or not is_idle:
            for kind in kinds:
                actions += self._fix_all(path, kind) if kind != QUICK_FIX else ()
        return actions

    def _findings_at(self, params: types.CodeActionParams) -> Iterator[Finding]:
        code = [path for path, file in self._view.files.items() if file.is_code]
        # Only files that are named get fixes, and a fix may span those of one project.
        root_of, uri = self._checker.workspace.root_of, params.text_document.uri
        root = root_of(self._view.path_of(uri) or "")
        files = self._checker.named_files(path for path in code if root_of(path) == root)
        first, last = params.range.start.line, params.range.end.line
        for finding in Baselines().check(self._checker, files)[0].findings:
            place = self._view.location(finding.span)
            if (
                place.uri == uri
                and place.range.start.line <= last
                and first <= place.range.end.line
            ):
                yield finding

    def _quick_fixes(self, path: str, here: list[Finding]) -> Iterator[types.CodeAction]:
        edited = {edit.span.path for each in here if each.fix for edit in each.fix.edits}
        if not edited:
            return
        outcome, _ = promised(self._checker, sorted({path, *edited}))
        places = set(map(place_of, here))
        for finding in outcome.findings:
            if place_of(finding) in places and (fix := finding.fix):
                is_safe = fix.applicability == "safe"
                title = f"{finding.code}: {fix.message}{'' if is_safe else ' (unsafe)'}"
                yield from self._action(title, QUICK_FIX, self._fixed(fix), finding, is_safe)

    def _fixed(self, fix: Fix) -> list[Document]:
        from raylint.engine.rewrite import rewritten

        documents = []
        for path, edits in by_file(fix.edits).items():
            if (document := self._view.document(path)) is None:
                return []
            exported = partial(is_exported, self._checker.importers, path)
            result = on_deep_stack(partial(rewritten, document, edits, exported))
            if isinstance(result, str):
                return []
            documents.append(result.document)
        return documents

    def _ignores(self, here: list[Finding]) -> Iterator[types.CodeAction]:
        for finding in {(each.code, each.span.start.row): each for each in here}.values():
            document = self._view.document(finding.span.path)
            if document is None or finding.code in NEVER_SILENCED:
                continue
            edits = silencing_edits(document, [finding], as_noqa=False)
            after = Document(document.path, document.edited(edits))
            yield from self._action(
                f"Ignore {finding.code} on this line", QUICK_FIX, [after], finding
            )

    def _fix_all(self, path: str, kind: str) -> Iterator[types.CodeAction]:
        changes = repair(self._checker, [path]).changes
        fixed = (Document(each, change.after) for each, change in changes.items())
        return self._action("Fix all that raylint can", kind, fixed)

    def _action(
        self,
        title: str,
        kind: str,
        changed: Iterable[Document],
        finding: Finding | None = None,
        is_preferred: bool = False,
    ) -> Iterator[types.CodeAction]:
        if not (edits := self._view.edits_to(changed)):
            return
        edit = types.WorkspaceEdit(changes={buffer.uri: each for buffer, each in edits.items()})
        if self._has_versioned_edits:
            named = types.OptionalVersionedTextDocumentIdentifier
            edit = types.WorkspaceEdit(
                document_changes=[
                    types.TextDocumentEdit(named(uri=buffer.uri, version=buffer.version), each)
                    for buffer, each in edits.items()
                ]
            )
        diagnostics = [self._view.diagnostic(finding)] if finding else None
        yield types.CodeAction(title, kind, diagnostics, is_preferred, edit=edit)
