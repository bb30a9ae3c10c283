"""Letting a better reader replace what an older one made of the same bytes, even with less.

Otherwise a shorter copy never replaces a longer one, because the log may have been cut. So each sighting names the
reader that found the whole turn there, and loses that name as soon as the log may hold less.
"""

import json
import sqlite3
from collections import defaultdict

from backtrail.ingest.logs.exclusions import touches_any
from backtrail.ingest.logs.forgotten_steps import ban_gaps, without_banned_steps
from backtrail.ingest.logs.reading import UNREAD, Reading, fingerprint
from backtrail.ingest.records import TurnRecord, mark, storable
from backtrail.ingest.writer import Archive
from backtrail.model import Tool, Turn
from backtrail.store import bodies

FAILURES = ("unreadable", "timed-out", "refused")


class Rereading:
    """Call `begin` before one reading's turns are stored, and `end` after."""

    def __init__(self, archive: Archive, reading: Reading, rows: dict[str, int]) -> None:
        self.archive, self.db, self.reading, self.rows = archive, archive.db, reading, rows
        self.path, self.key = storable(reading.job.path), mark("extent", reading.job.agent, reading.job.path)
        self.reader = reader_of(self.db, reading.job.agent)
        companions = sorted(pair for pair in reading.stamps.items() if pair[0] != reading.job.path)
        self.outdated: set[int] = set()  # the sessions that hold an older reader's turns
        self.doubted: list[tuple[int, int]] = []  # an older reader's turns and their sessions, in a log that changed
        self.stamps = [reading.stamps[reading.job.path], mark(*companions)]

    def begin(self) -> None:
        job, sessions = self.reading.job, set(self.rows.values())
        if not job.memo:  # with one, the reader skips the sessions that have not changed
            sessions.update(
                row for (row,) in self.db.execute("SELECT session FROM log_session WHERE log = ?", (job.log,))
            )
        sql = "SELECT turn, session FROM sighting WHERE session = ? AND path = ? AND reader != ?"
        older = [row for each in sessions for row in self.db.execute(sql, (each, self.path, self.reader))]
        trusted = bool(older) and self._nothing_was_lost()
        self.doubted = [] if trusted else older
        self.outdated = {session for _, session in older}
        doubt = """UPDATE sighting SET reader = NULL WHERE session = ?1 AND path = ?2 AND (line IS NULL OR line > ?3)
                   AND (reader = ?4 OR (reader IS NOT NULL AND NOT ?5))"""
        self.db.executemany(
            doubt, [(each, self.path, self.reading.from_line, self.reader, trusted) for each in sessions]
        )

    def records(self) -> list[TurnRecord]:
        """The reading's turns, less what was forgotten while an older reader had it in other turns."""
        records = self.reading.turns
        for session in self.reading.sessions:
            if session.kind == "chat" and session.name in self.rows and self.archive.withholds(session):
                own = [each for each in records if each.sighting.session == session.name]
                if self.rows[session.name] in self.outdated:
                    ban_gaps(self.archive, self.rows[session.name], own)
                records = [each for each in records if each.sighting.session != session.name]
                records += (kept for each in own for kept in without_banned_steps(each, self.archive.forgotten))
        return records

    def end(self, stored: set[int | None]) -> None:
        reading = self.reading
        self._remove_absorbed(stored)
        grown_from = None
        if reading.bookmark:
            size, checksum, checkpoint, _ = json.loads(reading.bookmark)
            grown_from = [size, checkpoint[0], checksum]
        self.db.execute("REPLACE INTO extent VALUES (?, ?)", (self.key, json.dumps([self.stamps, grown_from])))
        if reading.more:
            return
        # What the older reader took for turns, and this one does not. If it finds none at all, it must say why.
        unseen = "SELECT turn FROM sighting WHERE session = ? AND path = ? AND reader != ?"
        named = "SELECT id FROM session WHERE name = ? AND agent = ?"
        for name in {turn.sighting.session for turn in reading.turns} & self.rows.keys() | reading.left_out:
            for (session,) in self.db.execute(named, (name, reading.job.agent)).fetchall():
                for (turn,) in self.db.execute(unseen, (session, self.path, self.reader)).fetchall():
                    if not touches_any(reading.job.settings.exclusions, bodies.load(self.db, turn)):
                        self.archive.remove_sighting(turn, session)
                        self.archive.changed.add(session)
                        self.archive.maybe_empty.add(session)

    def _remove_absorbed(self, stored: set[int | None]) -> None:
        """A changed log may have lost a turn. But one whose work is now all in other turns was never a turn."""
        if not (unseen := [(turn, session) for turn, session in self.doubted if turn not in stored]):
            return
        found: dict[int | None, set[object]] = defaultdict(set)
        for record in self.reading.turns:
            found[self.rows.get(record.sighting.session)] |= _timed_work(bodies.unpack(record.body))
        for turn, session in unseen:
            if (work := _timed_work(bodies.load(self.db, turn))) and work <= found[session]:
                self.archive.remove_sighting(turn, session)

    def _nothing_was_lost(self) -> bool:
        """Whether the log was read without failure, and is as it was last time or has only grown."""
        job = self.reading.job
        row = self.db.execute("SELECT state FROM extent WHERE path_hash = ?", (self.key,)).fetchone()
        if not row or any(kind in FAILURES for _, kind, _, _ in self.reading.problems):
            return False
        stamps, grown_from = json.loads(row[0])
        if stamps == self.stamps and stamps[0] != UNREAD:
            return True
        if not grown_from or stamps[1] != self.stamps[1] or job.size < grown_from[0]:
            return False
        try:
            return bool(fingerprint(job.path, grown_from[1]) == grown_from[2])
        except OSError:
            return False


def _timed_work(turn: Turn) -> set[object]:
    """Empty if any of it has no time, since the same words and calls can come twice."""
    work = [(step.at, step.name if isinstance(step, Tool) else step.text) for step in turn.steps]
    return set(work) if all(at for at, _ in work) else set()


def reader_of(db: sqlite3.Connection, agent: str) -> str:
    """The shared code's revision and the agent's own, without the exclusions that the ledger adds to them."""
    return str(db.execute("SELECT revision FROM agent WHERE id = ?", (agent,)).fetchone()[0].rpartition(" ")[0])
