"""Adding sessions and turns to the archive, and taking them out. Callers hold the lock and a transaction."""

import sqlite3
from collections.abc import Iterable
from typing import Any

from backtrail.ingest import turn_numbering
from backtrail.ingest.cleared_text import completed
from backtrail.ingest.indexes import all_indexes, derive_rows
from backtrail.ingest.memory_entries import entry_marks, sentence_marks, without_forgotten_sentences
from backtrail.ingest.records import SessionRecord, TurnRecord, session_mark, title_mark, turn_record
from backtrail.ingest.turn_matching import Matches, Source, find_copies
from backtrail.store import bodies

RESCUED = "rescued"  # stands for the agent of turns whose session was lost to damage


class Archive:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.indexes = list(all_indexes().values())
        self.forgotten = dict[int, int](db.execute("SELECT hash, at FROM forgotten"))
        self.rescued = {row for (row,) in db.execute("SELECT id FROM session WHERE agent = ?", (RESCUED,))}
        self.maybe_empty: set[int] = set()  # sessions that are removed if no turn is left in them
        self.changed: set[int] = set()
        self.documents: set[int] = set()  # sessions that people edit, whose latest text is the right one
        self.memories: set[int] = set()

    def add_session(self, session: SessionRecord, *, published: bool = False) -> int | None:
        """The session's row, or None if it has been forgotten."""
        if self.refuses(session):
            return None
        copies = """SELECT id FROM session WHERE published_in NOT NULL AND (published_in, publication) IN
                    (SELECT published_in, publication FROM session WHERE name >= ?1 AND name <= ?1 || ';'
                     AND (name = ?1 OR publication = ?1))"""
        for (copy,) in () if published else self.db.execute(copies, (session.name,)).fetchall():
            self.remove_session(copy)  # our own record takes the place of what was published of it
        if session.kind == "memory" and not session.machine:
            # Another machine's file at the same path is another file.
            aside = """UPDATE OR IGNORE session SET forked_from = name, name = machine || ':' || name
                       WHERE name = ? AND agent = ? AND machine IS NOT NULL"""
            self.db.execute(aside, (session.name, session.agent))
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
        trimmed = self.withholds(session)
        [(row,)] = self.db.execute(upsert, (session._replace(title=None) if trimmed else session)[:9]).fetchall()
        if trimmed:
            self.maybe_empty.add(row)
        self.changed.add(row)
        if session.kind != "chat":
            self.documents.add(row)
        if session.kind == "memory":
            self.memories.add(row)
        return int(row)

    def refuses(self, session: SessionRecord) -> bool:
        family = [session_mark(session.agent, name) for name in (session.name, session.parent) if name]
        if at := self._forgotten_at(family):
            self.ban(family[:1], at)  # a sub-agent can have sub-agents of its own
        return bool(at)

    def remove_session(self, session: int) -> None:
        for (turn,) in self.db.execute("SELECT turn FROM sighting WHERE session = ?", (session,)).fetchall():
            self.remove_sighting(turn, session)
        self.db.execute("DELETE FROM session WHERE id = ?", (session,))
        self.changed.discard(session)
        self.maybe_empty.discard(session)

    def copies_of(self, record: TurnRecord, session: int, path: str | None, reader: str | None) -> Matches:
        return find_copies(self.db, record, Source(session, path, reader, session in self.documents))

    def refused_at(self, record: TurnRecord, copies: Matches, *, memory: bool) -> int | None:
        """When the record was forgotten. Of a memory's entry only the text is."""
        at = None if copies.held else self._forgotten_at([*copies.marks, record.gist])
        if not (memory and self.forgotten):
            return at
        text, heading = entry_marks(entry := bodies.unpack(record.body))
        # Format 1 did not note which text was forgotten, and a file that is older than the ban can hold no other.
        if at and text not in self.forgotten and (heading not in self.forgotten or (record.sighting.at or 0) < at):
            self.ban([text, heading, *sentence_marks(record.sighting.session, entry)], at)
        return self.forgotten.get(text)

    def add_turn(self, session: int, record: TurnRecord, path: str | None, reader: str | None = None) -> int | None:
        """The turn's row, or None if it was forgotten. `reader` is the revision that read it from the log at `path`."""
        db, seen, copies = self.db, record.sighting, self.copies_of(record, session, path, reader)
        if at := self.refused_at(record, copies, memory=session in self.memories):
            self._withhold_title(session, at)
            return None
        if session in self.memories and self.forgotten:
            if not (edited := without_forgotten_sentences(record, self.forgotten)):
                return None
            record = edited
        outdated, whole = None, True
        if copies.turns:
            turn = self._merge(copies.turns)
            self._reclaim(turn, session)
            sql = """SELECT sighting.at IS turn.at FROM sighting JOIN turn ON turn.id = turn
                     WHERE turn = ? AND session = ? AND path = ? AND reader != ?"""
            # Where a fork gave the turn new times, the original's reading stands.
            outdated = db.execute(sql, (turn, session, path, reader)).fetchone()
            whole = self._improve(turn, session, record, outdated=outdated == (1,))
        else:
            insert = "INSERT INTO turn (weight, at, body) VALUES (?, ?, ?)"
            turn = db.execute(insert, (record.weight, seen.at, record.body)).lastrowid or 0
            self._index(turn, record.rows)
        db.executemany("INSERT OR IGNORE INTO mark VALUES (?, ?)", [(mark, turn) for mark in copies.marks])
        sighted = """
            INSERT INTO sighting (session, turn, at, clock, path, line, reader) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?8)
            ON CONFLICT DO UPDATE SET
                at = iif(?7, ?3, coalesce(min(?3, at), ?3, at)), clock = iif(?7, ?4, min(?4, clock)),
                path = coalesce(?5, path), line = iif(?5 IS NULL, line, ?6), reader = iif(?5 IS NULL, reader, ?8)"""
        retimed, holder = bool(outdated) or session in self.documents, reader if whole else None
        db.execute(sighted, (session, turn, seen.at, seen.clock, path, seen.line, retimed, holder))
        for other in copies.mistaken:
            self._move_sighting(session, other, turn)
        self.changed.add(session)
        return turn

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

    def remove_sighting(self, turn: int, session: int) -> None:
        """Take a turn out of one session, and out of the archive if no other holds it."""
        if self.db.execute("SELECT 1 FROM sighting WHERE turn = ? AND session != ?", (turn, session)).fetchone():
            self.changed.update(
                row for (row,) in self.db.execute("SELECT session FROM sighting WHERE turn = ?", (turn,))
            )
            self.db.execute("DELETE FROM sighting WHERE turn = ? AND session = ?", (turn, session))
        else:
            self.remove_turn(turn)

    def withholds(self, session: SessionRecord) -> bool:
        """Whether the session, or any of its turns, has been forgotten."""
        return any(marker(session.agent, session.name) in self.forgotten for marker in (session_mark, title_mark))

    def settle(self) -> None:
        """Place what has changed. Call it before every commit."""
        for session in self.maybe_empty:
            if not self.db.execute("SELECT 1 FROM sighting WHERE session = ?", (session,)).fetchone():
                self.db.execute("DELETE FROM session WHERE id = ?", (session,))
                self.db.execute("DELETE FROM log_session WHERE session = ?", (session,))
                for known in (self.changed, self.documents, self.memories, self.rescued):
                    known.discard(session)
        turn_numbering.number_turns(self.db, self.changed)
        self.changed, self.maybe_empty = set(), set()

    def _forgotten_at(self, marks: list[int]) -> int | None:
        return next((self.forgotten[each] for each in marks if each in self.forgotten), None)

    def ban(self, marks: Iterable[int], at: int) -> None:
        new = {each: at for each in marks if each not in self.forgotten}
        self.db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", new.items())
        self.forgotten |= new

    def _withhold_title(self, session: int, at: int) -> None:
        if session not in self.maybe_empty:
            untitled = "UPDATE session SET title = NULL WHERE id = ? RETURNING agent, name"
            self.ban([title_mark(*self.db.execute(untitled, (session,)).fetchall()[0])], at)
            self.maybe_empty.add(session)

    def _reclaim(self, turn: int, session: int) -> None:
        """A turn that was saved from damage without its session goes back to it when a log names it."""
        if self.rescued and session not in self.rescued:
            holders = {row for (row,) in self.db.execute("SELECT session FROM sighting WHERE turn = ?", (turn,))}
            for holder in holders & self.rescued:
                self.db.execute("DELETE FROM sighting WHERE turn = ? AND session = ?", (turn, holder))
                self.changed.add(holder)
                self.maybe_empty.add(holder)

    def _move_sighting(self, session: int, mistaken: int, turn: int) -> None:
        """The sighting keeps its row, which orders the turns that have no time."""
        sql = "SELECT id FROM sighting WHERE turn = ? AND session = ?"
        [(row,)] = self.db.execute(sql, (mistaken, session)).fetchall()
        self.remove_sighting(mistaken, session)
        self.db.execute("UPDATE sighting SET id = min(id, ?) WHERE turn = ? AND session = ?", (row, turn, session))

    def _improve(self, turn: int, session: int, record: TurnRecord, *, outdated: bool) -> bool:
        """Keep the longer copy. Of two as long, keep the earlier, unless the same session now says otherwise.

        Text that was cleared from the copy that is kept comes from the other.

        Returns whether the record holds as much as is then stored.
        """
        sql = """SELECT weight, at, body, (SELECT count(*) = sum(session = ?2) FROM sighting WHERE turn = ?1)
                 FROM turn WHERE id = ?1"""
        weight, at, body, only_here = self.db.execute(sql, (turn, session)).fetchone()
        if (record.body, record.weight) == (body, weight):
            return True
        if outdated or (only_here and session in self.documents):
            self.rewrite_turn(turn, record)
            return True
        old, new = bodies.unpack(body), bodies.unpack(record.body)
        lead = (at or 0) - (record.sighting.at or 0)
        # An answer may have been streaming when the other copy was read.
        goes_further = new.conclusion != old.conclusion and new.conclusion.startswith(old.conclusion)
        as_good = lead > 0 or (lead == 0 and (only_here or goes_further))
        better = record.weight > weight or (record.weight == weight and as_good)
        kept = completed(new, old) if better else completed(old, new)
        if better and kept == new:
            self.rewrite_turn(turn, record)
        elif kept != old or record.weight > weight:
            sighting = record.sighting if better else record.sighting._replace(at=at)
            self.rewrite_turn(turn, turn_record(sighting, max(weight, record.weight), kept, clipped=True))
        if record.weight > weight:
            self.db.execute("UPDATE sighting SET reader = NULL WHERE turn = ?", (turn,))
        return bool(record.weight >= weight and completed(new, kept) == new)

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
        for index, rows in zip(self.indexes, derive_rows(bodies.load(self.db, turn), self.indexes), strict=True):
            index.delete(self.db, turn, rows)
