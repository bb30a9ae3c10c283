"""Goose: a SQLite store of messages made of parts, and before version 1.10 a JSONL file for each session."""

from collections.abc import Iterator
from functools import partial

from backtrail.agents import Agent, Logs
from backtrail.events import Alias, Event, Problem, Prompt, Result, Session
from backtrail.formats.agent_config import ARGUMENTS, ENVIRONMENT, PROGRAM, Key, Wire, Wiring, skill
from backtrail.formats.fields import Data, dig, embedded, first_record, objects, utc
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.formats.sqlite import Database, database, having, read_changed
from backtrail.readers.model_apis.anthropic import text_of
from backtrail.readers.model_apis.typed_parts import Parts
from backtrail.readers.outcome_wording import Wording

WORDING = Wording(
    refusal="The user has declined to run this tool|Let the user know the tool call was skipped",
    failure=r".*^Command exited with code [1-9]\d*\s*\Z",
)


def _result(part: Data) -> Result:
    value = dig(part, "toolResult.value")
    content = value.get("content") if isinstance(value, dict) else value
    # Output is logged twice: once for the model and once for the person.
    shown = [block for block in objects(content) if dig(block, "annotations.audience") != ["user"]]
    error = dig(part, "toolResult.error")
    failed = dig(part, "toolResult.status") == "error" or dig(value, "isError")
    return WORDING.result(part.get("id"), text_of(shown) or text_of(dig(error, "message") or error), failed=failed)


PARTS = Parts(("toolRequest", "id", "toolCall.value.name", "toolCall.value.arguments"), ("toolResponse", _result))


def read_store(log: Log) -> Iterator[Event]:
    with database(log) as db:
        latest = db.pairs("SELECT session_id, max(id) FROM messages GROUP BY session_id")
        stamps = {name: (latest.get(name), at) for name, at in db.pairs("SELECT id, updated_at FROM sessions").items()}
        yield from read_changed(log, stamps, partial(_conversation, db))


def _conversation(db: Database, name: str) -> Iterator[Event]:
    facts = next(db.rows("SELECT * FROM sessions WHERE id = ?", name))
    parent = facts.get("parent_session_id") if facts.get("session_type") == "sub_agent" else None
    title = facts.get("name") or facts.get("description")
    yield Session(name, facts.get("working_dir"), title, utc(facts.get("created_at")), parent=parent)
    for row in db.rows("SELECT * FROM messages WHERE session_id = ? ORDER BY id", name):
        content, metadata = embedded(row["content_json"]), embedded(row.get("metadata_json"))
        if content is None:
            yield Problem("bad-record", "a message that is not JSON")
        yield from _message(row["role"], content, row["created_timestamp"], row.get("message_id"), metadata)


def read_file(log: Log) -> Iterator[Event]:
    for record in log.records():
        if "role" in record:
            yield from _message(*map(record.get, ("role", "content", "created", "id", "metadata")))
        else:
            yield Session(log.name, record.get("working_dir"), record.get("description"))


def recognise(head: bytes) -> bool:
    return {"working_dir", "description", "message_count"} <= first_record(head).keys()


def _message(role: object, content: object, at: object, name: object, metadata: object) -> Iterator[Event]:
    for event in PARTS.events(role, content, at) if dig(metadata, "userVisible") is not False else ():
        yield event
        # Importing a file into the store may change a message's id, so the id serves only to tell a fork's copy.
        if name and isinstance(event, Prompt):
            yield Alias(f"{name}@{at}")


def session_folders(finder: LogFinder) -> list[str]:
    own = {"darwin": ["<app>/Block/goose", "<app>/goose"], "win32": ["<app>/Block/goose/data"]}
    roots = ["${GOOSE_PATH_ROOT}/data", "${XDG_DATA_HOME:-~/.local/share}/goose"]
    roots += own.get(finder.machine.platform, ["~/.local/share/Block/goose"])
    return finder.expand(*(f"{root}/sessions" for root in roots))


CONFIGS = (
    "${GOOSE_PATH_ROOT}/config/config.yaml",
    "${APPDATA}/Block/goose/config/config.yaml",
    "${XDG_CONFIG_HOME:-~/.config}/goose/config.yaml",
)
EXTENSION = {
    "name": "backtrail",
    "type": "stdio",
    "enabled": True,
    "cmd": PROGRAM,
    "args": [ARGUMENTS, "mcp"],
    "envs": ENVIRONMENT,
}

AGENT = Agent(
    "goose",
    "Goose",
    [
        Logs(session_folders, "sessions.db", read_store, having("messages.content_json")),
        Logs(session_folders, "*.jsonl", read_file, recognise),
    ],
    checked="program",
    resume=("goose", "session", "--resume", "--session-id", "{id}"),
    wiring=Wiring(user=[Wire("mcp", CONFIGS, Key(("extensions", "backtrail"), EXTENSION)), skill()]),
)
