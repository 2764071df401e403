"""Keeps an editor's diagnostics current, and answers its questions."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from raylint.errors import RaylintError, because_of
from raylint.project.settings import Options
from raylint.server.actions import Actions
from raylint.server.buffers import Buffer, Buffers
from raylint.server.hover import hover_at
from raylint.server.positions import Lines
from raylint.server.session import Session, Stale
from raylint.server.view import View
from raylint.server.worker import Worker

_SECONDS_BETWEEN_LOOKS = 1.0
_IDLE_FOR_EACH_SECOND_OF_LOOKING = 100

_Diagnostics = dict[str, list[types.Diagnostic]]


class Editor:
    def __init__(
        self, server: LanguageServer, options: Options, buffers: Buffers, has_versioned_edits: bool
    ) -> None:
        self.buffers = buffers
        self._server, self._has_versioned_edits = server, has_versioned_edits
        self._session, self._worker = Session(options), Worker()
        self._edition = 0
        """Grows with each change. Work that began before one is dropped."""
        self._has_changed = asyncio.Event()
        self._changed_on_disk: set[str] = set()
        self._shown: dict[str, tuple[Buffer | None, list[types.Diagnostic]]] = {}
        self._notes: list[str] = []
        self._task = asyncio.ensure_future(self._keep_checking())

    def changed(self, on_disk: Iterable[str] = ()) -> None:
        self._edition += 1
        self._changed_on_disk.update(on_disk)
        self._has_changed.set()

    def stop(self) -> None:
        self._edition += 1
        self._task.cancel()

    def _checkpoint(self) -> Callable[[], None]:
        edition = self._edition

        def require_current() -> None:
            if self._edition != edition:
                raise Stale

        return require_current

    async def _keep_checking(self) -> None:
        pause = _SECONDS_BETWEEN_LOOKS
        while True:
            with contextlib.suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._has_changed.wait(), pause)
            try:
                if not self._has_changed.is_set():
                    start = time.process_time()
                    has_changed = await self._worker.run(self._session.notice_changes)
                    cost = (time.process_time() - start) * _IDLE_FOR_EACH_SECOND_OF_LOOKING
                    pause = _SECONDS_BETWEEN_LOOKS * min(max(cost, 1), 10)
                    if not has_changed:
                        continue
                await self._check()
            except Exception as error:
                message = f"raylint: the diagnostics are out of date, {because_of(error)}"
                kind = types.MessageType.Error
                self._server.window_show_message(types.ShowMessageParams(kind, message))

    async def _check(self) -> None:
        self._has_changed.clear()
        on_disk, self._changed_on_disk = self._changed_on_disk, set()
        files, edition, checkpoint = self.buffers.snapshot(), self._edition, self._checkpoint()
        overlay = {path: file.data for path, file in files.items()}

        def work() -> tuple[_Diagnostics, list[str]]:
            self._session.notice_changes(on_disk)
            code = [path for path, file in files.items() if file.is_code]
            findings, notes = self._session.check(overlay, code, checkpoint)
            view = View(files, self._session.store(overlay), self.buffers.encoding)
            return view.diagnostics(findings), notes

        if (result := await self._worker.run(work)) is not None and edition == self._edition:
            self._publish(*result)

    def _publish(self, diagnostics: _Diagnostics, notes: list[str]) -> None:
        for uri in self._shown.keys() - diagnostics.keys():
            del self._shown[uri]
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        for uri, found in diagnostics.items():
            buffer, last = self.buffers.get(uri), self._shown.get(uri)
            # A buffer that was closed and opened again may be equal, and has lost its diagnostics.
            if last is None or last[0] is not buffer or last[1] != found:
                self._shown[uri] = buffer, found
                version = buffer.version if buffer else None
                params = types.PublishDiagnosticsParams(uri, found, version)
                self._server.text_document_publish_diagnostics(params)
        for note in notes:
            if note not in self._notes:
                self._server.window_log_message(
                    types.LogMessageParams(types.MessageType.Info, note)
                )
        self._notes = notes

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction] | None:
        files, edition, checkpoint = self.buffers.snapshot(), self._edition, self._checkpoint()
        overlay = {path: file.data for path, file in files.items()}

        def work() -> list[types.CodeAction]:
            checkpoint()
            self._session.notice_changes()
            try:
                checker = self._session.checker(overlay, checkpoint, wants_fixes=True)
                view = View(files, checker.store, self.buffers.encoding)
                return Actions(checker, view, self._has_versioned_edits).answer(params)
            except RaylintError:  # A diagnostic says what is wrong.
                return []

        actions = await self._worker.run(work)
        return actions if edition == self._edition else None

    def hover(self, params: types.HoverParams) -> types.Hover | None:
        if (buffer := self.buffers.get(params.text_document.uri)) is None:
            return None
        offset = Lines(buffer.text, self.buffers.encoding).offset_of(params.position)
        _, shown = self._shown.get(buffer.uri, (None, []))
        return hover_at(buffer.text, offset, params.position, shown)
