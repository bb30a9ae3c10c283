"""Serving the tools over standard input and output."""

import sqlite3
from itertools import groupby
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from backtrail import __version__
from backtrail.errors import BacktrailError
from backtrail.lifecycle.refresher import Refresher
from backtrail.machine import Machine
from backtrail.mcp.streams import patient_stdio
from backtrail.mcp.tools import Tool, ToolContext, all_tools
from backtrail.mcp.workspace import client_roots, clone_meant, is_relative, machine_for
from backtrail.render.agent_frame import defused, framed, pages
from backtrail.render.terminal import PAGE_BREAK, Page, harmless, show

REPLY_BYTES = 8000
NOTE_BYTES = 300  # kept free for a caveat, and for saying what was left out
USUAL_LIMIT = 10
WIDTH = 120
INSTRUCTIONS = "History of this machine's coding-agent sessions. Check a file's history before you edit or explain it."
READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)


def serve(machine: Machine) -> None:
    refresher, tools = Refresher(machine), all_tools()

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listing(name, tool) for name, tool in tools.items()])

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in tools:
            raise MCPError(
                types.INVALID_PARAMS, f"there is no tool {call.name!r:.80}; the tools are {', '.join(tools)}"
            )
        try:
            tool = tools[call.name]
            arguments = _checked(tool, call.arguments or {})
            roots = await client_roots(context.session) if _relative_path(tool, arguments) else []
            text, failed = await anyio.to_thread.run_sync(_reply, refresher, tool, arguments, roots), False
        except (BacktrailError, OSError, sqlite3.Error) as error:
            text, failed = defused(harmless(str(error)[:1000])), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    async def run() -> None:
        server = Server(
            "backtrail",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with patient_stdio() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _listing(name: str, tool: Tool) -> types.Tool:
    schema = {"type": "object", "properties": tool.required | tool.optional, "required": list(tool.required)}
    return types.Tool(name=name, description=tool.description, input_schema=schema, annotations=READ_ONLY)


def _relative_path(tool: Tool, arguments: dict[str, Any]) -> str:
    """The argument that means nothing without a project to start from, if there is one."""
    project = arguments.get("project") or "." * tool.in_project
    is_name = not project.startswith(".") and "/" not in project
    typed: str = arguments.get("path", "" if is_name else project)
    return typed if is_relative(typed) else ""


def _reply(refresher: Refresher, tool: Tool, arguments: dict[str, Any], roots: list[str]) -> str:
    number, machine = max(1, arguments.pop("page", 1)), refresher.machine
    clone = clone_meant(machine, roots, arguments.get("path") or arguments.get("project", ""))
    with refresher.current(clone) as (db, caveat):
        if relative := _relative_path(tool, arguments):
            try:
                machine = machine_for(db, machine, roots, relative)
            except BacktrailError as error:  # the sessions that make this folder a project may not be indexed yet
                raise BacktrailError("\n".join(filter(None, [caveat, str(error)]))) from None
        page = Page(WIDTH, machine.now(), machine.cwd, machine.home, for_agent=True)
        lines = tool.answer(ToolContext(db, machine, page), **arguments)
        parts = [list(show(part)) for is_break, part in groupby(lines, lambda line: line is PAGE_BREAK) if not is_break]
    size = REPLY_BYTES * max(USUAL_LIMIT, arguments.get("limit", 0)) // USUAL_LIMIT
    runs = [run for part in parts or [[]] for run in pages(part, size - NOTE_BYTES)]
    if number > len(runs):
        raise BacktrailError(f"there is no page {number}; the last is {len(runs)}")
    left_out = (
        f"Page {number} of {len(runs)}; ask with page: {number + 1} for the rest." if number < len(runs) else None
    )
    return "\n".join(filter(None, [caveat and defused(harmless(caveat))[:200], framed(runs[number - 1]), left_out]))


def _checked(tool: Tool, given: dict[str, Any]) -> dict[str, Any]:
    """Models send null for what they do not need, and whole numbers as 3.0 or "3"."""
    arguments: dict[str, Any] = {}
    for name, schema in (tool.required | tool.optional).items():
        if (value := given.get(name)) is None:
            if name in tool.required:
                raise BacktrailError(f"the argument {name!r} is missing")
        elif schema["type"] == "number" and (digits := str(value).removesuffix(".0")).isdecimal():
            arguments[name] = int(digits[:15])
        elif schema["type"] == "boolean" and isinstance(value, bool):
            arguments[name] = value
        elif schema["type"] == "string" and type(value) in (str, int) and value in schema.get("enum", [value]):
            arguments[name] = str(value)
        else:
            wanted = " or ".join(schema.get("enum", ())) or f"a {schema['type'].replace('number', 'whole number')}"
            raise BacktrailError(f"the argument {name!r} must be {wanted}")
    return arguments
