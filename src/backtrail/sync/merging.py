"""Storing imported records beside what was recorded here, which they never change.

Callers hold the lock and a transaction. Parcels may come in any order, and more than once.
"""

import sqlite3
from collections import Counter
from typing import NamedTuple

from backtrail.ingest.checkouts import add_visit
from backtrail.ingest.records import SessionRecord, TurnRecord, content_hash
from backtrail.ingest.turn_matching import Source, find_copies
from backtrail.ingest.writer import Archive
from backtrail.store import bodies
from backtrail.sync.unpacking import NO_WEIGHT, ImportedSession


class _Match(NamedTuple):
    """A stored turn that a record is a copy of."""

    turn: int
    weight: int
    local: bool
    exported: int


class Merger:
    def __init__(self, db: sqlite3.Connection, written: int) -> None:
        self.db, self.written, self.archive = db, written, Archive(db)
        self.tally = Counter[str]()
        self.known = set[int]()  # turns that were recorded here too
        self.contents: dict[int, dict[int, list[int]]] = {}

    def merge(self, arrivals: list[ImportedSession]) -> Counter[str]:
        for arrival in arrivals:
            self._merge(arrival)
        self.archive.settle()
        return self.tally

    def _merge(self, arrival: ImportedSession) -> None:
        session, turns = arrival.session, arrival.turns
        # As everywhere, a sub-agent's work is not counted as turns.
        tally = Counter[str]() if session.parent else self.tally
        tally.update(refused=len(arrival.excluded), left_out=len(arrival.left_out))
        original = self._local(session.name)
        if session.kind == "memory" and self._is_contested(session):
            session = session._replace(name=_there(session, session.name), forked_from=session.name)
        elif original is not None:
            # Both machines have this log. What only the other added to it becomes a fork.
            turns = [each for each in turns if not self._is_known(each[1], original, session)]
            if not turns:
                return
            session = session._replace(name=_there(session, session.name), forked_from=session.name)
        if session.parent and self._local(session.parent) is not None:
            session = session._replace(parent=_there(session, session.parent))
        row = self._session(session._replace(title=None) if arrival.excluded else session)
        if row is None:
            tally["refused"] += len(turns)
            return
        if arrival.excluded or original is not None:
            self.archive.maybe_empty.add(row)
        if original is not None and session.kind == "chat":
            self._share_opening(original, row, turns[0][0])
        for number, record in turns:
            named = record._replace(sighting=record.sighting._replace(session=session.name))
            tally[self._turn(row, number, named)] += record.weight != NO_WEIGHT
        for checkout, latest in arrival.visits:
            add_visit(self.db, row, checkout, latest)
        self._order(row)

    def _is_contested(self, memory: SessionRecord) -> bool:
        """Whether a third machine's file has its name, which comes from its path, or it has a name of its own."""
        sql = "SELECT 1 FROM session WHERE agent = ? AND (name = ? OR (name = ? AND machine != ?))"
        values = memory.agent, _there(memory, memory.name), memory.name, memory.machine
        return self.db.execute(sql, values).fetchone() is not None

    def _is_known(self, record: TurnRecord, original: int, session: SessionRecord) -> bool:
        """Whether it was recorded here too. As in an export, it is not counted for a fork that only replays it."""
        copies = find_copies(self.db, record, Source(document=session.kind != "chat" and record.weight != NO_WEIGHT))
        # Format 1 made other marks of some prompts, which an archive that began in format 2 has never had.
        same = copies.turns or (self._by_content(original).get(record.gist, []) if session.kind == "chat" else [])
        if not ((match := self._match(same)) and match.local):
            return False
        owned = "SELECT turn FROM place WHERE turn = ?1 AND head = ?1 AND session = ?2"
        if record.weight != NO_WEIGHT:
            self.known.update(turn for (turn,) in self.db.execute(owned, (match.turn, original)))
        return True

    def _by_content(self, session: int) -> dict[int, list[int]]:
        if session not in self.contents:
            turns = self.db.execute("SELECT turn FROM sighting WHERE session = ?", (session,))
            self.contents[session] = {content_hash(bodies.load(self.db, turn)): [turn] for (turn,) in turns}
        return self.contents[session]

    def _local(self, name: str) -> int | None:
        """Under any agent, since a reference gives only the name."""
        found = self.db.execute("SELECT id FROM session WHERE name = ? AND machine IS NULL", (name,))
        return next((row for (row,) in found), None)

    def _session(self, session: SessionRecord) -> int | None:
        if self._local(session.name) is not None:
            return None
        newer = "SELECT title FROM session WHERE name = ? AND agent = ? AND exported > ?"
        if known := self.db.execute(newer, (session.name, session.agent, self.written)).fetchone():
            session = session._replace(title=known[0] or session.title)
        row = self.archive.add_session(session)
        self.db.execute("UPDATE session SET exported = max(coalesce(exported, 0), ?) WHERE id = ?", (self.written, row))
        return row

    def _turn(self, session: int, number: int, record: TurnRecord) -> str:
        """Returns what the record counts as."""
        copies, seen = self.archive.copies_of(record, session, None, None), record.sighting
        match = self._match(copies.turns)
        if self.archive.refused_at(record, copies, memory=session in self.archive.memories):
            self.archive.add_turn(session, record, None)  # which stores nothing, and withholds the title
            return "refused"
        # A document may get shorter, so only the time of export tells which copy of it is the later.
        grown = match and record.weight > match.weight and session not in self.archive.documents
        stale = match and match.exported > self.written and not grown and match.weight != NO_WEIGHT
        if match and (match.local or stale or record.weight == NO_WEIGHT):
            sighted = "INSERT OR IGNORE INTO sighting (session, turn, at, clock) VALUES (?, ?, ?, ?)"
            self.db.execute(sighted, (session, match.turn, seen.at, seen.clock))
            turn, outcome = match.turn, "repeated"
            if match.local and record.weight != NO_WEIGHT:
                self.known.update(head for (head,) in self.db.execute("SELECT head FROM place WHERE turn = ?", (turn,)))
        else:
            stored = "SELECT id, body FROM turn WHERE id = ?"
            before = match and self.db.execute(stored, (match.turn,)).fetchone()
            if not (added := self.archive.add_turn(session, record, None)):
                return "refused"
            turn, _ = after = self.db.execute(stored, (added,)).fetchone()
            outcome = "repeated" if after == before else "turns"
        noted = """UPDATE sighting SET position = ?, exported = max(coalesce(exported, 0), ?)
                   WHERE turn = ? AND session = ?"""
        self.db.execute(noted, (number, self.written, turn, session))
        return outcome

    def _match(self, turns: list[int]) -> _Match | None:
        """A local one, if there is any."""
        sql = f"""SELECT turn.id, weight, machine IS NULL, coalesce(sighting.exported, 0)
                  FROM turn JOIN sighting ON sighting.turn = turn.id JOIN session ON session.id = session
                  WHERE turn.id IN ({",".join("?" * len(turns))}) ORDER BY 3 DESC, 4 DESC LIMIT 1"""
        found = self.db.execute(sql, turns).fetchone()
        return _Match(*found) if found else None

    def _share_opening(self, original: int, fork: int, count: int) -> None:
        """Give a fork the turns from before it parted from the local session, so that its own keep their numbers."""
        unshared = "DELETE FROM sighting WHERE session = ? AND exported IS NULL AND position >= ?"
        self.db.execute(unshared, (fork, count))
        shared = """INSERT OR IGNORE INTO sighting (session, turn, at, clock, position)
                    SELECT ?1, turn, at, clock, row_number() OVER (ORDER BY clock, id) - 1 FROM sighting
                    WHERE session = ?2 ORDER BY clock, id LIMIT (SELECT min(?3, coalesce(min(position), ?3))
                        FROM sighting WHERE session = ?1 AND exported IS NOT NULL)"""
        self.db.execute(shared, (fork, original, count))

    def _order(self, session: int) -> None:
        """Turns of one time, or of none, are numbered by their rows, which must not follow the order of arrival."""
        sql = "SELECT clock, position, id FROM sighting WHERE session = ? ORDER BY clock, position, id"
        rows = self.db.execute(sql, (session,)).fetchall()
        if (order := [(clock, row) for clock, _, row in rows]) != sorted(order):
            ids = [row for _, _, row in rows]
            self.db.executemany("UPDATE sighting SET id = -? WHERE id = ?", zip(sorted(ids), ids, strict=True))
            self.db.execute("UPDATE sighting SET id = -id WHERE id < 0")


def _there(session: SessionRecord, name: str) -> str:
    return f"{session.machine}:{name}"
