"""Adding sessions and turns to the archive, and taking them out. Callers hold the lock and a transaction."""

import sqlite3
from typing import Any

from backtrail.ingest import placing
from backtrail.ingest.indexes import all_indexes
from backtrail.ingest.records import SessionRecord, TurnRecord, session_mark
from backtrail.store import bodies


class Archive:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.indexes = list(all_indexes().values())
        self.forgotten = {banned for (banned,) in db.execute("SELECT hash FROM forgotten")}
        self.changed: set[int] = set()
        self.documents: set[int] = set()  # sessions that people edit, whose latest text is the right one

    def add_session(self, session: SessionRecord) -> int | None:
        """The session's row, or None if it has been forgotten."""
        if any(session_mark(session.agent, name) in self.forgotten for name in (session.name, session.parent) if name):
            return None
        upsert = """
            INSERT INTO session (name, agent, kind, title, cwd, started, forked_from, parent, machine)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE SET
                title = coalesce(?4, title),
                cwd = iif(?6 > started, coalesce(cwd, ?5), coalesce(?5, cwd)),
                started = coalesce(min(?6, started), ?6, started),
                forked_from = coalesce(?7, forked_from),
                parent = coalesce(?8, parent),
                machine = iif(?9 IS NULL, NULL, machine)
            RETURNING id"""
        [(row,)] = self.db.execute(upsert, session).fetchall()
        self.changed.add(row)
        if session.kind != "chat":
            self.documents.add(row)
        return int(row)

    def add_turn(self, session: int, record: TurnRecord, path: str | None) -> None:
        db, seen = self.db, record.sighting
        if not self.forgotten.isdisjoint(seen.marks):
            return
        known = f"SELECT DISTINCT turn FROM mark WHERE hash IN ({','.join('?' * len(seen.marks))})"
        if matches := [turn for (turn,) in db.execute(known, seen.marks)]:
            turn = self._merge(matches)
            self._improve(turn, session, record)
        else:
            insert = "INSERT INTO turn (weight, at, body) VALUES (?, ?, ?)"
            turn = db.execute(insert, (record.weight, seen.at, record.body)).lastrowid or 0
            self._index(turn, record.rows)
        db.executemany("INSERT OR IGNORE INTO mark VALUES (?, ?)", [(mark, turn) for mark in seen.marks])
        sighted = """
            INSERT INTO sighting (session, turn, at, clock, path, line) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT DO UPDATE SET
                at = iif(?7, ?3, coalesce(min(?3, at), ?3, at)), clock = iif(?7, ?4, min(?4, clock)),
                path = coalesce(?5, path), line = iif(?5 IS NULL, line, ?6)"""
        db.execute(sighted, (session, turn, seen.at, seen.clock, path, seen.line, session in self.documents))
        self.changed.add(session)

    def rewrite_turn(self, turn: int, record: TurnRecord) -> None:
        self._unindex(turn)
        update = "UPDATE turn SET weight = ?, at = ?, body = ? WHERE id = ?"
        self.db.execute(update, (record.weight, record.sighting.at, record.body, turn))
        self._index(turn, record.rows)

    def remove_turn(self, turn: int) -> None:
        self._unindex(turn)
        self.changed.update(row for (row,) in self.db.execute("SELECT session FROM sighting WHERE turn = ?", (turn,)))
        self.changed.update(row for (row,) in self.db.execute("SELECT session FROM place WHERE turn = ?", (turn,)))
        for table, column in (("turn", "id"), ("mark", "turn"), ("sighting", "turn"), ("place", "turn")):
            self.db.execute(f"DELETE FROM {table} WHERE {column} = ?", (turn,))

    def settle(self) -> None:
        """Place what has changed. Call it before every commit."""
        placing.place(self.db, self.changed)
        self.changed = set()

    def _improve(self, turn: int, session: int, record: TurnRecord) -> None:
        """Keep the longer copy. Of two as long, keep the earlier, unless the same session now says otherwise."""
        sql = """SELECT weight, at, body, (SELECT count(*) = sum(session = ?2) FROM sighting WHERE turn = ?1)
                 FROM turn WHERE id = ?1"""
        weight, at, body, only_here = self.db.execute(sql, (turn, session)).fetchone()
        lead = (at or 0) - (record.sighting.at or 0)
        as_good = lead > 0 or (lead == 0 and only_here)
        edited = only_here and session in self.documents
        if record.body != body and (edited or record.weight > weight or (record.weight == weight and as_good)):
            self.rewrite_turn(turn, record)

    def _merge(self, turns: list[int]) -> int:
        """Turns that a later record shows to be one: a copy first seen before its alias was written."""
        if len(turns) == 1:
            return turns[0]
        ranked = f"SELECT id FROM turn WHERE id IN ({','.join('?' * len(turns))}) ORDER BY weight DESC, at"
        kept, *others = [int(turn) for (turn,) in self.db.execute(ranked, turns)]
        for other in others:
            self.db.execute("UPDATE mark SET turn = ? WHERE turn = ?", (kept, other))
            self.db.execute("UPDATE OR IGNORE sighting SET turn = ? WHERE turn = ?", (kept, other))
            self.remove_turn(other)
        return kept

    def _index(self, turn: int, rows: list[Any]) -> None:
        for index, derived in zip(self.indexes, rows, strict=True):
            index.insert(self.db, turn, derived)

    def _unindex(self, turn: int) -> None:
        old = bodies.load(self.db, turn)
        for index in self.indexes:
            index.delete(self.db, turn, index.derive(old))
