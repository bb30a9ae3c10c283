"""Standard input and output, for a client that closes its end as soon as it has asked, as a script does."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

GRACE = 5.0  # seconds
# What a script may leave out of `initialize`, and the SDK insists on.
GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "unknown", "version": "0"}}

Streams = tuple[MemoryObjectReceiveStream[SessionMessage | Exception], MemoryObjectSendStream[SessionMessage]]


@asynccontextmanager
async def patient_stdio() -> AsyncIterator[Streams]:
    """The SDK drops the calls under way when its input ends, so the end is held back until they are answered."""
    to_server, asked = anyio.create_memory_object_stream[SessionMessage | Exception]()
    answers, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered: set[object] = set()

    async def pass_in() -> None:
        async with to_server:
            async for each in incoming:
                match each:
                    case SessionMessage(message=types.JSONRPCRequest() as request):
                        unanswered.add(str(request.id))
                        if request.method == "initialize":
                            request.params = GREETING | (request.params or {})
                    case SessionMessage(message=types.JSONRPCNotification(method="notifications/cancelled") as notice):
                        unanswered.discard(str((notice.params or {}).get("requestId")))
                await to_server.send(each)
            with anyio.move_on_after(GRACE):
                while unanswered:  # noqa: ASYNC110
                    await anyio.sleep(0.01)

    async def pass_out() -> None:
        async with outgoing, from_server:
            async for each in from_server:
                await outgoing.send(each)
                unanswered.discard(str(getattr(each.message, "id", None)))

    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
        tasks.start_soon(pass_in)
        tasks.start_soon(pass_out)
        async with asked, answers:
            yield asked, answers
