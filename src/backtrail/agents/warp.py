"""Warp: the questions put to its agent. The answers are in a binary format that is not read."""

import re
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Event, Prompt, Session
from backtrail.formats.blocks import words
from backtrail.formats.entries import objects
from backtrail.formats.fields import embedded
from backtrail.formats.log import Log
from backtrail.formats.sqlite import Database, database, read_changed
from backtrail.scout import Scout


def read(log: Log) -> Iterator[Event]:
    with database(log) as db:
        if db.columns("ai_queries"):
            listed = db.pairs("SELECT conversation_id, group_concat(rowid) FROM ai_queries GROUP BY conversation_id")
            yield from read_changed(log, listed, lambda name: _conversation(db, name, listed[name]))


def _conversation(db: Database, name: str, rowids: str) -> Iterator[Event]:
    sql = "SELECT * FROM ai_queries WHERE rowid IN (SELECT value FROM json_each(?)) ORDER BY start_ts"
    for row in db.rows(sql, f"[{rowids}]"):
        yield Session(name, row.get("working_directory"))
        if text := words([each.get("Query") for each in objects(embedded(row["input"]))]):
            at = str(row["start_ts"])
            yield Prompt(
                text, f"{at}Z" if re.fullmatch(r"\d{4}-\d\d-\d\d[ T][\d:.]+", at) else at, row.get("exchange_id")
            )


def store_folders(scout: Scout) -> list[str]:
    own = {
        "darwin": "~/Library/Group Containers/2BBY89MBSN.dev.warp/Library/Application Support/dev.warp.Warp-Stable",
        "win32": "${LOCALAPPDATA:-~/AppData/Local}/warp/Warp/data",
    }
    return scout.expand(own.get(scout.machine.platform, "${XDG_STATE_HOME:-~/.local/state}/warp-terminal"))


AGENT = Agent("warp", "Warp", [Logs(store_folders, "warp.sqlite", read)], gives="speech")
