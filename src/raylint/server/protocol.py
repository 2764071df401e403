"""The Language Server Protocol's messages, and what each one does."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.uris import to_fs_path

from raylint.project.settings import Options
from raylint.server.actions import FIX_ALL, FIX_NOTEBOOK, QUICK_FIX
from raylint.server.buffers import Buffers
from raylint.server.editor import Editor
from raylint.version import __version__

_EDITS: dict[str, Callable[[Buffers, Any], None]] = {
    types.TEXT_DOCUMENT_DID_OPEN: lambda buffers, p: buffers.open([p.text_document]),
    types.TEXT_DOCUMENT_DID_CHANGE: lambda b, p: b.change(p.text_document, p.content_changes),
    types.TEXT_DOCUMENT_DID_CLOSE: lambda buffers, p: buffers.close([p.text_document]),
    types.NOTEBOOK_DOCUMENT_DID_OPEN: Buffers.open_notebook,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE: Buffers.change_notebook,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE: Buffers.close_notebook,
    # A check begins with a look at the disk.
    types.TEXT_DOCUMENT_DID_SAVE: lambda buffers, p: None,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: lambda buffers, p: None,
}
# With no filter on cells, those in Markdown are sent too, and are counted as the command does.
_NOTEBOOKS = types.NotebookDocumentSyncOptions([types.NotebookDocumentFilterWithNotebook("*")])


def serve(options: Options) -> bool:
    """Returns when the editor has gone, with whether it asked for that first."""
    # Whatever else is printed must not land between two messages.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    logging.basicConfig(level=logging.ERROR)
    server = _Server(options)
    server.start_io(sys.stdin.buffer, output)
    return server.is_shut_down


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a malformed request unanswered, and its editor waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "method" in data and isinstance(data.get("id"), int | str):
                self._send_response(data["id"], error=error.to_response_error())
            raise


class _Server(LanguageServer):
    _editor: Editor

    def __init__(self, options: Options) -> None:
        super().__init__(
            "raylint", __version__, notebook_document_sync=_NOTEBOOKS, protocol_cls=_Protocol
        )
        self.is_shut_down = False

        @self.feature(types.INITIALIZE)
        def initialize(params: types.InitializeParams) -> None:
            self._editor = self._editor_for(params.capabilities, options)

        @self.feature(types.SHUTDOWN)
        def shutdown(params: None) -> None:
            self.is_shut_down = True
            self._editor.stop()

        @self.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
        def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
            self._editor.changed(filter(None, (to_fs_path(each.uri) for each in params.changes)))

        kinds = types.CodeActionOptions([QUICK_FIX, FIX_ALL, FIX_NOTEBOOK])

        @self.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)
        async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction] | None:
            return await self._editor.code_actions(params)

        @self.feature(types.TEXT_DOCUMENT_HOVER)
        def hover(params: types.HoverParams) -> types.Hover | None:
            return self._editor.hover(params)

        for method, edit in _EDITS.items():
            self._follow(method, edit)

    def _editor_for(self, client: types.ClientCapabilities, options: Options) -> Editor:
        encoding = self.workspace.position_encoding or "utf-16"
        folder = self.workspace.root_path or os.getcwd()
        edits = client.workspace.workspace_edit if client.workspace else None
        buffers = Buffers(folder, getattr(encoding, "value", encoding))
        return Editor(self, options, buffers, bool(edits and edits.document_changes))

    def _follow(self, method: str, edit: Callable[[Buffers, Any], None]) -> None:
        self.protocol.fm.builtin_features.pop(method, None)

        @self.feature(method)
        def edited(params: Any) -> None:
            edit(self._editor.buffers, params)
            self._editor.changed()

    def report_server_error(self, error: Exception, source: Any) -> None:
        """To the log: a message that could not be understood is no reason for a pop-up."""
        message = f"a message was not handled: {error}"
        self.window_log_message(types.LogMessageParams(types.MessageType.Error, message))
