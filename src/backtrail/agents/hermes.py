"""Hermes Agent: one SQLite store for each profile, with a row for each Chat Completions message."""

import json
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Event, Facts, Result, Session
from backtrail.formats.agent_config import Wiring, server, skill
from backtrail.formats.fields import Data, dig, embedded, objects
from backtrail.formats.log import Log
from backtrail.formats.sqlite import Database, database, having, read_changed
from backtrail.readers.branches import withdrawn_if
from backtrail.readers.model_apis.anthropic import text_of
from backtrail.readers.model_apis.chat_completions import message_events
from backtrail.readers.model_apis.typed_parts import streams
from backtrail.readers.outcome_wording import Wording

HOME = "${HERMES_HOME:-~/.hermes}"
HOMES = (HOME, "${LOCALAPPDATA}/hermes")
SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")
NUDGES = ("You've reached the maximum number of tool-calling", "You just executed tool calls but returned an empty")
INJECTED = (
    *SUMMARIES,
    "[System: ",
    "[SYSTEM: ",
    "[IMPORTANT: Background process",
    "[Your active task list was",
    *NUDGES,
)
WORDING = Wording(
    refusal=r'BLOCKED: (?:.*? Reason given by the user: "(?P<objection>.*)"\.)?', failure="Error executing"
)


def read(log: Log) -> Iterator[Event]:
    with database(log) as db:
        sessions = {row["id"]: row for row in db.rows(_sessions_query(db))} if db.columns("sessions") else {}
        latest = db.pairs("SELECT session_id, max(id) FROM messages GROUP BY session_id")
        lineages: dict[str, list[str]] = {}
        for name in sorted(latest, key=latest.__getitem__):
            lineages.setdefault(_origin(name, sessions), []).append(name)
        stamps = {first: (latest[names[-1]], dig(sessions.get(first), "title")) for first, names in lineages.items()}
        yield from read_changed(log, stamps, lambda first: _conversation(db, first, lineages[first], sessions))


def _sessions_query(db: Database) -> str:
    """Rows also hold the system prompt, which is long."""
    wanted = {"id", "source", "model", "model_config", "parent_session_id", "started_at", "end_reason", "title"}
    wanted |= {"cwd", "git_repo_root", "git_branch"}
    return f"SELECT {', '.join(wanted & db.columns('sessions'))} FROM sessions"


def _is_delegate(session: Data) -> bool:
    return session.get("source") == "subagent" or bool(dig(embedded(session.get("model_config")), "_delegate_from"))


def _origin(name: str, sessions: dict[str, Data]) -> str:
    """Compaction may end a session and go on in a child of it, which is still one conversation."""
    for _ in sessions:
        session = sessions.get(name, {})
        parent = sessions.get(session.get("parent_session_id", ""), {})
        branched = dig(embedded(session.get("model_config")), "_branched_from")
        if parent.get("end_reason") != "compression" or branched or _is_delegate(session) != _is_delegate(parent):
            break
        name = parent["id"]
    return name


def _conversation(db: Database, first: str, names: list[str], sessions: dict[str, Data]) -> Iterator[Event]:
    facts = sessions.get(first, {})
    session = Session(
        first, facts.get("cwd") or facts.get("git_repo_root"), facts.get("title"), facts.get("started_at")
    )
    if source := facts.get("parent_session_id"):
        setattr(session, "parent" if _is_delegate(facts) else "forked_from", _origin(source, sessions))
    yield session
    yield Facts(branch=facts.get("git_branch"), model=facts.get("model"))
    rows = [row for name in names for row in db.rows("SELECT * FROM messages WHERE session_id = ? ORDER BY id", name)]
    for row in rows:
        content = text_of(row.get("content"))
        row["content"] = text_of(embedded(content[6:])) if content.startswith("\0json:") else content
    for row in _originals(rows):
        if row["content"].startswith(INJECTED) and row["role"] != "tool":
            row["content"] = ""
        if row["role"] != "session_meta":
            undone = row.get("active") == 0 and not row.get("compacted")
            yield from withdrawn_if(undone, message_events(row, row["timestamp"], str(row["timestamp"]), _result))


def _originals(rows: list[Data]) -> Iterator[Data]:
    """Compaction writes the messages that it keeps again, under their old times or under the summary's."""
    compactions = [row["timestamp"] for row in rows if row["content"].startswith(SUMMARIES)]
    seen: dict[object, set[float]] = {}
    for row in rows:
        calls = [call.get("id") for call in objects(embedded(row.get("tool_calls")))]
        times = seen.setdefault((row["role"], row.get("tool_call_id") or str(calls or row["content"])), set())
        at = row["timestamp"]
        if not (at in times or (times and any(abs(at - compacted) < 1 for compacted in compactions))):
            yield row
        times.add(at)


def _result(message: Data) -> Result:
    try:  # hints may follow the JSON
        body = json.JSONDecoder(strict=False).raw_decode(message["content"])[0]
    except (ValueError, RecursionError):
        body = None
    failed = dig(body, "error") or dig(body, "exit_code") or dig(body, "success") is False
    return WORDING.result(message.get("tool_call_id"), streams(body) or message["content"], failed=failed)


AGENT = Agent(
    "hermes",
    "Hermes Agent",
    [Logs(HOMES, pattern, read, having("messages.tool_calls")) for pattern in ("state.db", "profiles/*/state.db")],
    resume=("hermes", "--resume", "{id}"),
    checked="program",
    keeps_cd="for every tool",
    wiring=Wiring(user=[server(f"{HOME}/config.yaml", "mcp_servers"), skill(f"{HOME}/skills")]),
)
