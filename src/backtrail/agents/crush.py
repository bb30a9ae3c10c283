"""Crush: a SQLite store inside each project, of messages made of parts."""

import os
from collections.abc import Iterator
from functools import partial

from backtrail.agents import Agent, Logs
from backtrail.events import Call, Event, Facts, Prompt, Result, Session
from backtrail.formats.agent_config import Wiring, server, skill
from backtrail.formats.fields import Data, dig, embedded, objects, string
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.formats.sqlite import Database, database, having, read_changed
from backtrail.readers.model_apis.anthropic import text_of
from backtrail.readers.model_apis.typed_parts import Parts
from backtrail.readers.outcome_wording import Wording

WORDING = Wording(
    refusal=r"(?:User denied permission|[Pp]ermission denied\s*\Z)",
    failure=r".*^(?:Exit code [1-9]\d*|Command was aborted before completion)\s*(?:<cwd>[^\n]*</cwd>\s*)?\Z",
)


def _result(part: Data) -> Result:
    result = WORDING.result(part.get("tool_call_id"), text_of(part.get("content")), failed=part.get("is_error"))
    if result.outcome == "ok" and part.get("name") == "multiedit":
        missed = objects(dig(embedded(part.get("metadata")), "edits_failed"))
        result.failed_parts = [index - 1 for each in missed if type(index := each.get("index")) is int]
    return result


PARTS = Parts(("tool_call", "id", "name", "input"), ("tool_result", _result), body="data")


def read(log: Log) -> Iterator[Event]:
    project, folder = os.path.split(log.folder)
    with database(log) as db:
        # A streamed message grows in place, several times within one tick of its clock.
        sizes = """SELECT sessions.id, json_array(title, sessions.updated_at, last.rowid, length(last.parts))
                   FROM sessions JOIN messages AS last
                   ON last.rowid = (SELECT max(rowid) FROM messages WHERE session_id = sessions.id)"""
        yield from read_changed(
            log, db.pairs(sizes), partial(_conversation, db, project if folder == ".crush" else None)
        )


def _conversation(db: Database, cwd: str | None, name: str) -> Iterator[Event]:
    facts = next(db.rows("SELECT * FROM sessions WHERE id = ?", name))
    yield Session(name, cwd, facts["title"], facts["created_at"], parent=facts.get("parent_session_id"))
    for row in db.rows("SELECT * FROM messages WHERE session_id = ? ORDER BY rowid", name):
        if row.get("is_summary_message") or row["id"] == facts.get("summary_message_id"):
            continue
        at = row["created_at"]
        parts = [part for part in objects(embedded(row["parts"])) if not dig(part, "data.hidden")]
        yield Facts(model=row.get("model"))
        yield from PARTS.events(row["role"], parts, at, row["id"])
        for kind, part in PARTS.split(parts):
            if kind == "shell_command":
                yield Prompt(f"!{part.get('command')}", at, row["id"])
                yield Call(None, "bash", part, at)
                yield WORDING.result(None, text_of(part.get("output")), failed=part.get("exit_code"))


def listed_folders(finder: LogFinder) -> Iterator[str]:
    data = "${LOCALAPPDATA:-~/AppData/Local}" if finder.machine.platform == "win32" else "~/.local/share"
    for listing in finder.expand("${CRUSH_GLOBAL_DATA:-${XDG_DATA_HOME:-" + data + "}/crush}/projects.json"):
        for project in objects(dig(finder.json(listing), "projects")):
            folder = os.path.join(text_of(project.get("path")), string(project.get("data_dir")) or ".crush")
            if os.path.isabs(folder):
                yield os.path.normpath(folder)


AGENT = Agent(
    "crush",
    "Crush",
    [Logs("<project>", ".crush/crush.db", read, having("messages.parts")), Logs(listed_folders, "crush.db", read)],
    resume=("crush", "--session", "{id}"),
    checked="program",
    wiring=Wiring(user=[server("${XDG_CONFIG_HOME:-~/.config}/crush/crush.json", "mcp", type="stdio"), skill()]),
)
