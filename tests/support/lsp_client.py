"""An editor's side of `backtrail lsp`. The benchmark uses it too."""

import contextlib
import itertools
import json
import subprocess
import threading
import time
from pathlib import Path
from queue import SimpleQueue

TIMEOUT = 60  # seconds


def uri_of(path):
    return Path(path).as_uri()


def position(line):
    return {"line": line - 1, "character": 0}


class Editor:
    """Lines count from 1."""

    def __init__(self, process):
        self.process, self.ids, self.versions = process, itertools.count(1), itertools.count(1)
        self.incoming, self.unread = SimpleQueue(), []
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            self.incoming.put(json.loads(self.process.stdout.read(int(header.removeprefix(b"Content-Length:")))))
        self.incoming.put(None)

    def notify(self, method, params=None, **fields):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send(self, method, params=None):
        self.notify(method, params, id=(number := next(self.ids)))
        return number

    def receive(self, wanted):
        while not (found := next(filter(wanted, self.unread), None)):
            self.unread.append(self.incoming.get(timeout=TIMEOUT))
            assert self.unread[-1], "the server has ended"
        self.unread.remove(found)
        return found

    def reply(self, number):
        return self.receive(lambda message: message.get("id") == number)

    def request(self, method, params=None):
        reply = self.reply(self.send(method, params))
        assert "error" not in reply, reply
        return reply["result"]

    def told(self, method):
        return self.receive(lambda message: message.get("method") == method)["params"]

    def open(self, path, text=None):
        text = Path(path).read_bytes().decode() if text is None else text
        document = {"uri": uri_of(path), "languageId": "text", "version": next(self.versions), "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        return document["version"]

    def change(self, path, text):
        document = {"uri": uri_of(path), "version": next(self.versions)}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        return document["version"]

    def warnings(self, version):
        return self.receive(lambda message: message.get("params", {}).get("version") == version)["params"][
            "diagnostics"
        ]

    def send_hover(self, path, line):
        return self.send("textDocument/hover", {"textDocument": {"uri": uri_of(path)}, "position": position(line)})

    def hover(self, path, line):
        return self.reply(self.send_hover(path, line))["result"]

    def hover_until(self, path, line, wanted=bool):
        """The text of the first hover that is as wanted, and comes from a whole index."""
        ends = time.monotonic() + TIMEOUT
        while True:
            text = (self.hover(path, line) or {"contents": {"value": ""}})["contents"]["value"]
            if wanted(text) and "still being indexed" not in text:
                return text
            assert time.monotonic() < ends, (text, self.unread)
            time.sleep(0.1)

    def in_lines(self, method, path, first, last, **params):
        span = {"start": position(first), "end": position(last)}
        return self.request(method, {"textDocument": {"uri": uri_of(path)}, "range": span, **params})


@contextlib.contextmanager
def editing(command, *, encoding="utf-16", markup="markdown", shows_documents=True, folders=()):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        editor = Editor(process)
        try:
            capabilities = {
                "general": {"positionEncodings": [encoding]},
                "textDocument": {"hover": {"contentFormat": [markup]}},
                "window": {"showDocument": {"support": shows_documents}},
            }
            workspace = [{"uri": uri_of(folder), "name": Path(folder).name} for folder in folders]
            started = editor.request("initialize", {"capabilities": capabilities, "workspaceFolders": workspace})
            editor.capabilities = started["capabilities"]
            editor.notify("initialized", {})
            yield editor
        finally:
            process.stdin.close()
            try:
                process.wait(30)
            finally:
                process.kill()
            editor.reader.join(30)
