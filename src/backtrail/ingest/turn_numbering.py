"""Giving each turn its session and number, and each sub-agent's work its parent turn.

A place depends only on what has been seen, never on the order of seeing it, so every way of indexing ends alike.
"""

import json
import sqlite3
from bisect import bisect_right
from functools import cache
from typing import NamedTuple

from backtrail.machine import NEVER

SCHEMA = """
CREATE TABLE place (
    turn INTEGER PRIMARY KEY,
    head INTEGER NOT NULL,
    session INTEGER NOT NULL,
    number INTEGER NOT NULL,
    at INTEGER
);
CREATE INDEX place_head ON place (head);
CREATE INDEX place_session ON place (session, number)
"""


class _Sighting(NamedTuple):
    turn: int
    at: int | None
    clock: int
    shared: bool


class _Session(NamedTuple):
    name: str
    agent: str
    started: int | None
    forked_from: str | None
    delegated: bool
    parent: int | None
    imported: bool
    sightings: list[_Sighting]


def number_turns(db: sqlite3.Connection, changed: set[int]) -> None:
    """Place anew the turns of these sessions, and of all that share a turn with them or work for them."""
    placer = _Placer(db)
    sharing = """SELECT DISTINCT session FROM sighting
                 WHERE turn IN (SELECT turn FROM sighting WHERE session IN (SELECT value FROM json_each(?)))"""
    delegates = "SELECT b.id FROM session a JOIN session b ON b.parent = a.name AND b.agent = a.agent WHERE a.id = ?"
    affected = {other for (other,) in db.execute(sharing, (json.dumps(list(changed)),))}
    waiting = list(affected | changed)
    for session in waiting:
        found = {other for (other,) in db.execute(delegates, (session,))} - affected
        affected |= found
        waiting += found
    for session in sorted(affected, key=placer.depth):
        placer.place(session)
    placer.session.cache_clear()  # it is in a cycle, and would otherwise wait for the collector


class _Placer:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.session = cache(self._session)
        self.owner = cache(self._owner)
        self.age = cache(self._age)

    def place(self, session_id: int) -> None:
        session = self.session(session_id)
        rows = []
        for number, sighting in enumerate(session.sightings):
            if not sighting.shared or self.owner(sighting.turn) == session_id:
                within = self.parent_place(session, sighting.at or session.started)
                rows.append((sighting.turn, *(within or (sighting.turn, session_id, number, sighting.at))))
        upsert = """INSERT INTO place VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE
                    SET (head, session, number, at) = (?2, ?3, ?4, ?5)
                    WHERE (head, session, number, at) IS NOT (?2, ?3, ?4, ?5)"""
        self.db.executemany(upsert, rows)

    def depth(self, session: int) -> int:
        """How many sessions delegated down to this one. Parents are placed first."""
        line = [session]
        while (parent := self.session(line[-1]).parent) and parent not in line:
            line.append(parent)
        return len(line)

    def parent_place(self, session: _Session, at: int | None) -> tuple[int, int, int, int | None] | None:
        """The place of the parent's turn that was under way when this work began; None where that cannot be told."""
        turns = self.session(session.parent).sightings if session.parent else []
        if len(turns) == 1 or (turns and at and turns[-1].clock):
            turn = turns[max(0, bisect_right(turns, at or 0, key=lambda sighting: sighting.clock) - 1)].turn
            found: tuple[int, int, int, int | None] | None = self.db.execute(
                "SELECT head, session, number, at FROM place WHERE turn = ?", (turn,)
            ).fetchone()
            # Imported work never becomes part of a turn recorded here, nor the other way round.
            return found if found and self.session(found[1]).imported == session.imported else None
        return None

    def _owner(self, turn: int) -> int:
        """Of the sessions that hold a turn, the one that recorded it first."""
        times = dict(self.db.execute("SELECT session, at FROM sighting WHERE turn = ? ORDER BY session", (turn,)))
        times = {each: at for each, at in times.items() if not self.session(each).imported} or times
        names = {self.session(each).name for each in times}
        ranks = {
            each: (self.session(each).delegated, self.session(each).forked_from in names, at or NEVER)
            for each, at in times.items()
        }
        best = min(ranks.values())
        return int(min((each for each, rank in ranks.items() if rank == best), key=self.age))

    def _age(self, session_id: int) -> tuple[int, bytes, str, str]:
        """A copy can keep its original's times. The original started first, or else ended or went on first."""
        session = self.session(session_id)
        clocks = b"".join([sighting.clock.to_bytes(8) for sighting in session.sightings])  # quick to compare
        return session.started or NEVER, clocks, session.name, session.agent

    def _session(self, session: int) -> _Session:
        facts = """SELECT a.name, a.agent, a.started, a.forked_from, a.parent IS NOT NULL, b.id, a.machine IS NOT NULL
                   FROM session a
                   LEFT JOIN session b ON b.name = a.parent AND b.agent = a.agent AND b.id != a.id WHERE a.id = ?"""
        turns = """SELECT turn, at, clock, EXISTS (SELECT 1 FROM sighting WHERE turn = own.turn AND session != ?1)
                   FROM sighting own WHERE session = ?1 ORDER BY clock, id"""
        name, agent, started, forked_from, delegated, parent, imported = self.db.execute(facts, (session,)).fetchone()
        sightings = [_Sighting(*row) for row in self.db.execute(turns, (session,))]
        return _Session(name, agent, started, forked_from, delegated, parent, imported, sightings)
