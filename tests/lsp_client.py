"""An editor, as far as a language server can tell: pygls's client, on a real `raylint --server`."""

import asyncio
import re
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

PATIENCE = 120
SERVER = (sys.executable, "-m", "raylint", "--server")


class Client:
    def __init__(self, folder, command=SERVER, encoding="utf-16", versioned=True):
        self.folder, self.encoding = Path(folder), encoding
        self.texts, self.versions, self.published, self.log = {}, {}, {}, []
        self.history = []
        self._loop, self.lsp = asyncio.new_event_loop(), LanguageClient("tests", "1")
        self._news = asyncio.Event()

        @self.lsp.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.published[params.uri] = params
            self.history.append((params.uri, params.version))
            self._news.set()

        for method in (types.WINDOW_LOG_MESSAGE, types.WINDOW_SHOW_MESSAGE):
            self.lsp.feature(method)(lambda params: self.log.append(params.message))
        self._run(self.lsp.start_io(*command, cwd=folder))
        self.process = self.lsp._server
        edits = types.WorkspaceEditClientCapabilities(document_changes=versioned)
        cells = types.NotebookDocumentSyncClientCapabilities()
        capabilities = types.ClientCapabilities(
            general=types.GeneralClientCapabilities(position_encodings=[encoding]),
            workspace=types.WorkspaceClientCapabilities(workspace_edit=edits),
            notebook_document=types.NotebookDocumentClientCapabilities(cells),
        )
        params = types.InitializeParams(capabilities, root_uri=self.folder.as_uri())
        self.capabilities = self.ask(types.INITIALIZE, params).capabilities
        self.lsp.initialized(types.InitializedParams())

    def _run(self, work):
        return self._loop.run_until_complete(asyncio.wait_for(work, PATIENCE))

    def ask(self, method, params):
        async def request():
            return await self.lsp.protocol.send_request_async(method, params)

        return self._run(request())

    def until(self, holds):
        async def wait():
            while not holds():
                self._news.clear()
                await self._news.wait()

        self._run(wait())

    def send_bytes(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def stop(self, politely=True):
        """Gives the server's exit status."""
        try:
            if self.process.returncode is None and politely:
                self.ask(types.SHUTDOWN, None)
                self.lsp.exit(None)
            elif self.process.returncode is None:
                self.process.stdin.close()
            self._run(self.lsp.stop())
        finally:
            if self.process.returncode is None:
                self.process.kill()
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._loop.close()

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def item(self, name, text, language="python"):
        uri = self.uri(name)
        self.texts[uri], self.versions[uri] = text, 1
        self.published.pop(uri, None)
        return types.TextDocumentItem(uri, language, 1, text)

    def open(self, name, text=None, language="python"):
        text = (self.folder / name).read_bytes().decode() if text is None else text
        item = self.item(name, text, language)
        self.lsp.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return self

    def close(self, name):
        document = types.TextDocumentIdentifier(self.uri(name))
        del self.versions[document.uri]
        self.lsp.text_document_did_close(types.DidCloseTextDocumentParams(document))

    def replacement(self, name, old, new):
        """The next version of the document, and the change that makes it."""
        uri = self.uri(name)
        text, start = self.texts[uri], self.texts[uri].index(old)
        where = types.Range(self._position(text, start), self._position(text, start + len(old)))
        self.texts[uri] = text.replace(old, new, 1)
        self.versions[uri] += 1
        document = types.VersionedTextDocumentIdentifier(version=self.versions[uri], uri=uri)
        return document, [types.TextDocumentContentChangePartial(where, new)]

    def replace(self, name, old, new):
        params = types.DidChangeTextDocumentParams(*self.replacement(name, old, new))
        self.lsp.text_document_did_change(params)
        return self

    def _position(self, text, offset):
        *above, line = re.split(r"\r\n|\r|\n", text[:offset])
        codec, unit = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}.get(
            self.encoding, ("utf-32-le", 4)
        )
        return types.Position(len(above), len(line.encode(codec)) // unit)

    def _offset(self, text, position):
        return next(
            n
            for n in range(len(text) + 1)
            if self._position(text, n) == position and text[n - 1 : n + 1] != "\r\n"
        )

    def text_at(self, name, where):
        text = self.texts.get(self.uri(name))
        return text[self._offset(text, where.start) : self._offset(text, where.end)]

    def diagnostics(self, name):
        """Those for the document's present version."""
        uri = self.uri(name)
        self.until(
            lambda: uri in self.published and self.published[uri].version == self.versions.get(uri)
        )
        return list(self.published[uri].diagnostics)

    def codes(self, name):
        return [each.code for each in self.diagnostics(name)]

    def comes_to_show(self, name, codes):
        """For changes that give the document no new version. It fails by running out of time."""
        uri = self.uri(name)
        self.until(
            lambda: (
                uri in self.published and [d.code for d in self.published[uri].diagnostics] == codes
            )
        )

    def actions(self, name, row=1, only=None):
        """By title."""
        place = types.Position(row - 1, 0)
        params = types.CodeActionParams(
            types.TextDocumentIdentifier(self.uri(name)),
            types.Range(place, place),
            types.CodeActionContext([], only),
        )
        return {each.title: each for each in self.ask(types.TEXT_DOCUMENT_CODE_ACTION, params)}

    def result_of(self, action):
        """The new text of each document that the action changes."""
        changes = dict(action.edit.changes or {})
        for change in action.edit.document_changes or ():
            assert change.text_document.version == self.versions[change.text_document.uri]
            changes[change.text_document.uri] = change.edits
        texts = {}
        for uri, edits in changes.items():
            old = new = self.texts[uri]
            for edit in reversed(edits):
                start, end = (
                    self._offset(old, each) for each in (edit.range.start, edit.range.end)
                )
                new = new[:start] + edit.new_text + new[end:]
            texts[uri.removeprefix(f"{self.folder.as_uri()}/")] = new
        return texts

    def hover(self, name, row, column):
        place = types.Position(row - 1, column - 1)
        params = types.HoverParams(types.TextDocumentIdentifier(self.uri(name)), place)
        answer = self.ask(types.TEXT_DOCUMENT_HOVER, params)
        return answer and answer.contents.value
