"""The most recent sessions."""

import sqlite3
from typing import NamedTuple

from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.sessions.work import gist
from backtrail.query.turns import Citation, Turns


class Recent(NamedTuple):
    citation: Citation  # its last turn
    turns: int
    conclusion: str | None


class Last(NamedTuple):
    sessions: int
    hits: list[Recent]  # newest first


def last(db: sqlite3.Connection, *, limit: int = 10, filters: Filters = EVERYTHING) -> Last:
    turns, found = Turns(db), latest_turns(db, filters)
    hits = [
        Recent(cited := turns.cite(head), cited.turn + 1, gist(turns.load(head).conclusion) or None)
        for head in found[:limit]
    ]
    return Last(len(found), hits)


def latest_turns(db: sqlite3.Connection, filters: Filters = EVERYTHING) -> list[int]:
    """The last turn of each conversation, newest first. Memory files are not conversations."""
    condition, values = filters.sql()
    sql = f"""SELECT head, max(number) FROM place
              WHERE head = turn AND session NOT IN (SELECT id FROM session WHERE kind = 'memory') AND {condition}
              GROUP BY session ORDER BY at DESC, session DESC"""
    return [head for head, _ in db.execute(sql, values)]
