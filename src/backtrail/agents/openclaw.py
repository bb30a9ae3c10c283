"""OpenClaw. See docs/formats/openclaw.md."""

from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Event, Problem, Session
from backtrail.formats.agent_config import Wiring, server, skill
from backtrail.formats.fields import Data, embedded, unpacked, within
from backtrail.formats.log import Log
from backtrail.formats.sqlite import database, having, read_changed
from backtrail.readers.pi import chat_channels

HOME = "${OPENCLAW_STATE_DIR:-~/.openclaw}"
AGENT_FOLDERS = (f"{HOME}/agents", "~/.kimi_openclaw/agents")


def read_database(log: Log) -> Iterator[Event]:
    with database(log) as db:

        def read(session: str) -> Iterator[Event]:
            rows = db.rows("SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq", session)
            records = list(map(_entry, rows))
            yield Session(session)
            yield from (Problem("bad-record", "not a JSON object") for record in records if not record)
            yield from chat_channels.read_entries(filter(None, records))

        if db.columns("transcript_events"):  # the file is older than the move of transcripts into it
            last = """SELECT seq || ':' || created_at FROM transcript_events WHERE session_id = known.session_id
                      ORDER BY seq DESC LIMIT 1"""
            sql = f"SELECT session_id, ({last}) FROM (SELECT DISTINCT session_id FROM transcript_events) known"
            yield from read_changed(log, db.pairs(sql), read)


def _entry(row: Data) -> Data:
    try:
        return within(embedded(unpacked(row["event_zstd"]) if row.get("event_zstd") else row["event_json"]))
    except ValueError:
        return {}


AGENT = Agent(
    "openclaw",
    "OpenClaw",
    [
        Logs(AGENT_FOLDERS, "*/agent/openclaw-agent.sqlite", read_database, having("transcript_events.event_json")),
        *(Logs(AGENT_FOLDERS, pattern, chat_channels.read) for pattern in chat_channels.PATTERNS),
    ],
    checked="program",
    wiring=Wiring(user=[server(f"{HOME}/openclaw.json", "mcp", "servers"), skill()]),
)
