"""Speaking the Language Server Protocol over standard input and output."""

import asyncio
import logging
import os
import sqlite3
import sys
from collections.abc import Coroutine
from functools import partial
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from backtrail import __version__
from backtrail.debug import debugging
from backtrail.errors import BacktrailError
from backtrail.git.file_text import LARGEST
from backtrail.lsp.document import Document
from backtrail.lsp.viewers import Viewers
from backtrail.lsp.worker import Worker
from backtrail.machine import Machine
from backtrail.query.lines.line_changes import Change
from backtrail.query.lines.line_reasons import LineAnswer
from backtrail.query.lines.named_lines import lines_in
from backtrail.render.files.editor import hint_text, hover_text, warning_text
from backtrail.render.terminal import harmless
from backtrail.web.links import edit_link

OPEN_CONVERSATION = "backtrail.openConversation"
# In seconds.
TIMEOUT = 5.0  # some editors show no server's hover until all have answered
TYPING_PAUSE = 0.2
POLL = 2.0
POLLS = 300  # after which an editor that asks nothing costs nothing
THREAD_SLICE = 0.0005  # a hover changes threads several times, and would wait Python's usual 5 ms at each

FAILURES = (BacktrailError, OSError, sqlite3.Error, UnicodeError)


def serve(machine: Machine, *, inlay_hints: bool, remote: bool) -> None:
    sys.setswitchinterval(THREAD_SLICE)
    logging.getLogger("pygls").setLevel(logging.WARNING if debugging() else logging.ERROR)
    incoming, outgoing = _take_standard_streams()
    with Viewers(machine) as viewers:
        Features(Worker(machine), viewers, inlay_hints=inlay_hints, remote=remote).server.start_io(incoming, outgoing)


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """A browser or another child must neither read the protocol nor print into it."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return streams


class Features:
    def __init__(self, worker: Worker, viewers: Viewers, *, inlay_hints: bool, remote: bool) -> None:
        self.worker, self.viewers, self.remote = worker, viewers, remote
        self.documents: dict[str, Document] = {}
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self.last_failure = ""
        # Whole texts, because pygls applies a partial change to the wrong line after a form feed or a U+2028.
        self.server = LanguageServer("backtrail", __version__, types.TextDocumentSyncKind.Full)
        handlers: dict[str, Any] = {
            types.TEXT_DOCUMENT_DID_OPEN: self.changed,
            types.TEXT_DOCUMENT_DID_CHANGE: self.changed,
            types.TEXT_DOCUMENT_DID_CLOSE: self.closed,
            types.TEXT_DOCUMENT_HOVER: self.hover,
            types.TEXT_DOCUMENT_CODE_ACTION: self.code_actions,
        } | ({types.TEXT_DOCUMENT_INLAY_HINT: self.inlay_hints} if inlay_hints else {})
        # pygls sets attributes on a handler, which a bound method does not allow.
        for method, handler in handlers.items():
            self.server.feature(method)(partial(handler))
        self.server.command(OPEN_CONVERSATION)(partial(self.open_conversation))

    def changed(self, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
        uri, version = params.text_document.uri, params.text_document.version
        text, earlier = self.server.workspace.get_text_document(uri).source, self.documents.get(uri)
        if not (path := to_fs_path(uri)) or len(text) > LARGEST:
            self.closed(params)
            return
        # Editors on Windows write the drive's letter in lower case.
        drive, rest = os.path.splitdrive(path)
        document = self.documents[uri] = Document(uri, drive.upper() + rest, version, lines_in(text), earlier)
        pairs = enumerate(zip(document.lines, earlier.lines if earlier else [], strict=False), 1)
        self._start(uri, self._warn(document))
        self._work_ahead(document, next((number for number, (new, old) in pairs if new != old), 1))

    def closed(self, params: Any) -> None:
        uri = params.text_document.uri
        if self.documents.pop(uri, None):
            self.tasks.pop(uri).cancel()
            self.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        document, number = self.documents.get(params.text_document.uri), params.position.line + 1
        if not (document and (answer := await self._asked_about(document, number))):
            return None
        client = self.server.client_capabilities.text_document
        markdown = bool(client and client.hover and types.MarkupKind.Markdown in (client.hover.content_format or ()))
        kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
        text = hover_text(answer, document.caveat, markdown=markdown)
        return types.Hover(types.MarkupContent(kind, text), self._range(document, number, number))

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        document, number = self.documents.get(params.text_document.uri), params.range.start.line + 1
        # An editor that asks for one kind, as on saving, waits for the reply.
        if params.context.only or not document or not isinstance(await self._asked_about(document, number), Change):
            return []
        title = "Open the conversation that wrote this line"
        return [
            types.CodeAction(title, command=types.Command(title, OPEN_CONVERSATION, arguments=[document.uri, number]))
        ]

    async def open_conversation(self, uri: str, number: int) -> None:
        document = self.documents.get(uri)
        if not (document and isinstance(change := await self._asked_about(document, number), Change)):
            self._tell("No recorded conversation wrote this line.")
            return
        root, turn = await asyncio.to_thread(self.viewers.address_for, document.folder), change.hit.citation
        address = root + edit_link(turn.session, turn.turn, change.edit, document.path, (number, number))
        # The editor would put the address, with its key, on a command line that other users can read.
        if not self.remote and self.viewers.open_here(address):
            return
        window = self.server.client_capabilities.window
        if window and window.show_document and window.show_document.support:
            self.server.window_show_document(types.ShowDocumentParams(address, external=True))
        else:
            self._tell(f"The conversation is at {address}")

    async def inlay_hints(self, params: types.InlayHintParams) -> list[types.InlayHint]:
        if not (document := self.documents.get(params.text_document.uri)):
            return []
        shown = range(params.range.start.line + 1, min(params.range.end.line + 1, len(document.lines)) + 1)
        hints = []
        try:
            for number in await self.worker.ask(document, lambda view: document.reasons.run_starts(view, shown)):
                if answer := await self._answer(document, number):
                    end = self._range(document, number, number).end
                    hints.append(types.InlayHint(end, hint_text(answer), padding_left=True))
        except FAILURES as error:
            self._log(error)
        return hints

    async def _asked_about(self, document: Document, number: int) -> LineAnswer:
        self._work_ahead(document, number)
        try:
            async with asyncio.timeout(TIMEOUT):
                return await self._answer(document, number)
        except FAILURES as error:  # of which a time-out is one
            self._log(error)
            return None

    async def _answer(self, document: Document, number: int) -> LineAnswer:
        known = document.reasons
        if not known.has_text(number) or (document.is_fresh() and number in known.answers):
            return known.answers.get(number)
        return await self.worker.ask(document, lambda view: document.reasons.answer(view, number))

    async def _warn(self, document: Document) -> None:
        await asyncio.sleep(TYPING_PAUSE)
        warnings = [
            types.Diagnostic(
                self._range(document, each.lines[0][0], each.lines[-1][1]),
                warning_text(each),
                types.DiagnosticSeverity.Warning,
                source="backtrail",
            )
            for each in await self.worker.ask(document, document.cautions)
        ]
        self.server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(document.uri, warnings, document.version)
        )
        if document.caveat and document.baseline != document.lines:
            await asyncio.sleep(POLL)
            self._start(document.uri, self._warn(document))

    def _work_ahead(self, document: Document, number: int) -> None:
        """Only the document that was last used is kept warm, one line at a time, so a hover waits for one at most."""

        async def keep_warm() -> None:
            await asyncio.sleep(TYPING_PAUSE)
            stamp = None
            for _ in range(POLLS):
                if self.documents.get(document.uri) is not document:
                    return
                await self.worker.ask(document, lambda _: None)
                is_settled, stamp = stamp in (None, document.stamp) and not document.caveat, document.stamp
                for each in document.unanswered_near(number) if is_settled else ():
                    if document.stamp == stamp and self.documents.get(document.uri) is document:
                        await self._answer(document, each)
                await asyncio.sleep(POLL)

        self._start("ahead", keep_warm())

    def _start(self, name: str, work: Coroutine[None, None, None]) -> None:
        """Run it in the background, in place of the last of that name."""
        if name in self.tasks:
            self.tasks[name].cancel()
        task = self.tasks[name] = asyncio.create_task(work)
        task.add_done_callback(lambda _: self._log(None if task.cancelled() else task.exception()))

    def _range(self, document: Document, first: int, last: int) -> types.Range:
        units, top = self.server.workspace.position_codec.client_num_units, document.lines[first - 1]
        start = types.Position(first - 1, units(top.removesuffix(top.lstrip())))
        return types.Range(start, types.Position(last - 1, units(document.lines[last - 1])))

    def _tell(self, message: str) -> None:
        self.server.window_show_message(types.ShowMessageParams(types.MessageType.Info, message))

    def _log(self, error: BaseException | None) -> None:
        """To the editor's log: a pop-up at each keystroke would be worse than no answer."""
        if error and (message := harmless(str(error) or repr(error))[:1000]) != self.last_failure:
            self.last_failure = message
            self.server.window_log_message(types.LogMessageParams(types.MessageType.Warning, message))
