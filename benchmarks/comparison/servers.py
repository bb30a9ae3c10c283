"""Clients of the long-running commands, kept bare so that the time measured is the server's."""

import contextlib
import json
import re
import urllib.request
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit

from comparison.process import Process, clock
from comparison.timing import CaseError, Sample, check
from comparison.tool import Tool

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


class ToolCall(NamedTuple):
    name: str
    arguments: dict
    expected: str


class Page(NamedTuple):
    path: str  # relative to the address that the viewer prints
    query: dict[str, str]
    expected: str


class McpClient:
    def __init__(self, process: Process) -> None:
        self.child, self.requests = process.child, 0
        self.request("initialize", HELLO)
        self.send(method="notifications/initialized")
        check(json.dumps(self.request("tools/list", {})), "inputSchema")

    def send(self, **message: object) -> None:
        try:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=self.child.stdin, flush=True)
        except BrokenPipeError as error:
            raise CaseError("the server has ended") from error

    def request(self, method: str, params: dict) -> dict:
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        for line in self.child.stdout:
            check(line, r"\A\{")
            if (reply := json.loads(line)).get("id") == self.requests:
                if "error" in reply or reply["result"].get("isError"):
                    raise CaseError(line.strip()[:200])
                return reply["result"]
        raise CaseError("the server ended without a reply")

    def call(self, call: ToolCall) -> Sample:
        started = clock()
        result = self.request("tools/call", {"name": call.name, "arguments": call.arguments})
        seconds = clock() - started
        check("".join(part.get("text", "") for part in result["content"]), call.expected)
        return Sample(seconds)


def start_mcp(tool: Tool) -> Sample:
    """The time from the start of the server until it has listed its tools."""
    with tool.start("mcp") as process:
        McpClient(process)
        ready = clock()
    return Sample(ready - process.started, process.peak_bytes)


@contextlib.contextmanager
def mcp_server(process: Process) -> Iterator[Callable[[ToolCall], Sample]]:
    with process:
        yield McpClient(process).call


@contextlib.contextmanager
def viewer(process: Process) -> Iterator[Callable[[Page], Sample]]:
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())

    def load(page: Page) -> Sample:
        query = "&".join(filter(None, [urlsplit(address[0]).query, urlencode(page.query)]))  # keeps the token
        started = clock()
        try:
            with browser.open(urljoin(address[0], f"{page.path}?{query}")) as response:
                body = response.read()
        except OSError as error:
            raise CaseError(str(error)) from error
        seconds = clock() - started
        check(body.decode(), page.expected)
        return Sample(seconds)

    with process:
        address = next(filter(None, (re.search(r"http://\S+", line) for line in process.child.stdout)), None)
        if not address:
            raise CaseError("the viewer printed no address")
        try:
            yield load
        finally:
            process.interrupt()
