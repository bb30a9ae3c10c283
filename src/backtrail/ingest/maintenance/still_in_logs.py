"""What the logs on this machine still hold. Nothing is written."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from backtrail.ingest.cleared_text import lacks
from backtrail.ingest.logs.batches import read_to_the_end
from backtrail.ingest.logs.reading import Job, Reading, Settings
from backtrail.ingest.turn_matching import Source, find_copies
from backtrail.machine import Machine, stamp
from backtrail.store import side_files


class Losses(NamedTuple):
    """What exists nowhere but in the archive."""

    sessions: int  # of which some turn does
    notes: int
    damaged_copies: int


def losses(db: sqlite3.Connection, machine: Machine, turns: set[int] | None = None) -> Losses:
    """What removing these turns, or all, would put an end to."""
    lost = _only_copies(
        db, machine, {turn for (turn,) in db.execute("SELECT id FROM turn")} if turns is None else turns
    )
    owners = "SELECT turn, session, kind = 'note' FROM place JOIN session ON session.id = session"
    is_note = {session: note for turn, session, note in db.execute(owners) if turn in lost}
    notes = sum(is_note.values())
    return Losses(len(is_note) - notes, notes, len(side_files.set_aside(machine.store)))


def knows_logs(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM log").fetchone() is not None


def read_again(db: sqlite3.Connection, machine: Machine, logs: Iterable[int]) -> Iterator[Reading]:
    sql = "SELECT agent, module, kind, path FROM log JOIN agent ON agent.id = log.agent WHERE log.id = ?"
    settings, jobs = Settings.of(machine), []
    for log in logs:
        agent, module, kind, path = db.execute(sql, (log,)).fetchone()
        if os.path.exists(path):
            jobs.append(Job(log, agent, module, kind, os.fsdecode(path), os.path.getsize(path), settings))
    for readings in read_to_the_end(jobs):
        yield from readings


def _only_copies(db: sqlite3.Connection, machine: Machine, turns: set[int]) -> set[int]:
    """Those of the turns that no log holds in full."""
    logs = "SELECT id, path, memo IS NOT NULL FROM log"
    changed = {
        log for path, known, log in db.execute("SELECT path, stamp, log FROM watched_path") if stamp(path) != known
    }
    # A reader with a memo does not look at a session again, and so never sees that it was deleted.
    doubtful = {os.fsdecode(path): log for log, path, memo in db.execute(logs) if memo or log in changed}
    lost, to_read = set(turns), set[int]()
    # A sighting's word counts only while its log is watched, and gave that session when it was last read.
    watched = """SELECT DISTINCT session, path FROM log_session JOIN log ON id = log
                 WHERE log IN (SELECT log FROM watched_path)"""
    confirmed = {(session, os.fsdecode(path)) for session, path in db.execute(watched)}
    sightings = "SELECT turn, session, path, reader FROM sighting WHERE path IS NOT NULL"
    for turn, session, path, reader in db.execute(sightings):
        if turn in lost and path in doubtful:
            to_read.add(doubtful[path])
        elif turn in lost and reader and (session, path) in confirmed and os.path.exists(path):
            lost.remove(turn)
    stored = "SELECT weight, body FROM turn WHERE id = ?"
    for reading in read_again(db, machine, sorted(to_read)):
        for record in reading.turns:
            for turn in lost.intersection(find_copies(db, record, Source()).turns):
                weight, body = db.execute(stored, (turn,)).fetchone()
                if weight <= record.weight and not lacks(record.body, body):
                    lost.remove(turn)
    return lost
