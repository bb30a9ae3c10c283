"""Which logs hold which kinds of credential. The values were never stored, so they cannot be shown."""

import os
import sqlite3
from collections import Counter
from typing import NamedTuple

from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.turns import Turns


class ExposedLog(NamedTuple):
    path: str | None  # None for a note, or a turn from another machine
    exists: bool
    runner: str
    kinds: list[str]
    turns: int
    latest: int | None
    reference: str  # of the latest turn that held one


class Secrets(NamedTuple):
    kinds: dict[str, int]  # how many logs hold each
    total: int
    logs: list[ExposedLog]  # latest first


def secrets(db: sqlite3.Connection, *, limit: int, filters: Filters = EVERYTHING) -> Secrets:
    condition, values = filters.sql(db)
    # Through every sighting, because a fork's log holds a copy of the secret too.
    sql = f"""SELECT path, group_concat(DISTINCT kind), count(DISTINCT head), max(coalesce(place.at, 0)), head
              FROM masked JOIN place USING (turn) JOIN sighting USING (turn) WHERE {condition}
              GROUP BY coalesce(path, sighting.session) ORDER BY 4 DESC, path"""
    rows, turns = db.execute(sql, values).fetchall(), Turns(db)
    counts = Counter(kind for _, kinds, *_ in rows for kind in kinds.split(","))
    logs = []
    for path, kinds, count, latest, head in rows[:limit]:
        cited, exists = turns.cite(head), bool(path and os.path.exists(path))
        logs.append(
            ExposedLog(path, exists, cited.runner, sorted(kinds.split(",")), count, latest or None, cited.reference)
        )
    return Secrets(dict(sorted(counts.items())), len(rows), logs)
