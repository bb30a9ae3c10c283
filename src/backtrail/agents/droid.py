"""Factory Droid. See docs/formats/droid.md."""

import re
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Event, Problem, Session
from backtrail.formats.families.messages import blocks
from backtrail.formats.log import Log
from backtrail.wiring import Wiring, server, skill

HOME = "~/.factory"
BOOKKEEPING = ("todo_state", "compaction_state", "session_end")
JUDGE = blocks.judged_by(
    failure=r'Error: |\{"success": ?false', refusal=r"(?:Error: )?Tool execution (?:cancelled|rejected) by user"
)


def read(log: Log) -> Iterator[Event]:
    for record in log.records():
        match record:
            case {"type": "session_start"}:
                title, parent = record.get("sessionTitle") or record.get("title"), record.get("callingSessionId")
                yield Session(str(record.get("id") or log.name), record.get("cwd"), title, parent=parent)
            case {"type": "message", "message": dict(message)}:
                if message.get("visibility") != "llm_only" or blocks.results(message.get("content")):
                    yield from blocks.appended(log, message, record.get("timestamp"), record.get("id"), JUDGE)
            case _ if record.get("type") not in BOOKKEEPING:
                yield Problem("unknown-kind", str(record.get("type"))[:40])


def recognise(head: bytes) -> bool:
    return bool(re.match(rb'\{"type": ?"session_start", ?"id": ?"[^"]*", ?"title"', head))


AGENT = Agent(
    "droid",
    "Factory Droid",
    [Logs(f"{HOME}/sessions", "**/*.jsonl", read, recognise)],
    resume=("droid", "--resume", "{id}"),
    wiring=Wiring(user=[server(f"{HOME}/mcp.json", type="stdio"), skill(f"{HOME}/skills")]),
)
