"""Whether something has a history. Agents ask before every edit, so this imports next to nothing."""

import sqlite3

from backtrail.machine import Machine
from backtrail.paths import as_url
from backtrail.query.identity.targets import MOST_CANDIDATES, Target, locate


class Check:
    _fields = (
        "query",
        "artifact",
        "history",
        "turns",
        "sessions",
        "changes",
        "reads",
        "attempts",
        "latest",
        "notes",
        "candidates",
    )

    def __init__(self, query: str, name: str | None, candidates: list[str], counts: tuple[int, ...]) -> None:
        self.query, self.name, self.candidates = query, name, candidates
        self.artifact = name and as_url(name)
        self.turns, self.sessions, self.changes, self.reads, self.attempts = counts[:5]
        self.latest: int | None = counts[5]
        self.notes = counts[6]
        self.history = bool(self.turns or self.notes or candidates)


def check(
    db: sqlite3.Connection, machine: Machine, typed: str, *, everywhere: bool = False, ask_git: bool = True
) -> Check:
    """A yes never waits for git. Before a no, git is asked if the repository has changed, unless not `ask_git`."""
    found = _count(db, typed, locate(db, machine, typed, everywhere=everywhere, ask_git=False))
    return (
        found if found.history or not ask_git else _count(db, typed, locate(db, machine, typed, everywhere=everywhere))
    )


def _count(db: sqlite3.Connection, typed: str, target: Target) -> Check:
    touches = f"touch JOIN place USING (turn) JOIN session ON session.id = place.session WHERE {target.sql()}"
    sql = f"""SELECT count(*), count(DISTINCT session), count(nullif(changed, 0)), count(nullif(read > changed, 0)),
                     count(nullif(attempted, 0)), max(at), (SELECT count(*) FROM {touches} AND kind = 'note')
              FROM (SELECT session, at, max(changed) changed, max(read) read, max(attempted) attempted
                    FROM {touches} AND kind != 'note' GROUP BY head)"""
    name = target.name if target.paths else None
    return Check(typed, name, target.candidates[:MOST_CANDIDATES], db.execute(sql).fetchone())
