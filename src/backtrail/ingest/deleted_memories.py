"""Marking the entries that a memory file has lost: an agent deletes what it has found to be wrong."""

import os

from backtrail.ingest.logs.exclusions import touches_any
from backtrail.ingest.logs.reader_upgrades import FAILURES
from backtrail.ingest.logs.reading import Reading
from backtrail.ingest.memory_entries import DELETED, as_deleted
from backtrail.ingest.records import Sighting, turn_record
from backtrail.ingest.writer import Archive
from backtrail.store import bodies


def mark_missing_entries(archive: Archive, reading: Reading, session: int, present: set[int | None]) -> None:
    """`present` has the turns that the reading gave."""
    if reading.more or any(kind in FAILURES for _, kind, _, _ in reading.problems):
        return
    db = archive.db
    # Another machine's file at this path is listed only with the entries in which it differs.
    repeated = """SELECT theirs.turn, theirs.session FROM sighting ours JOIN sighting theirs USING (turn)
                  JOIN session ON session.id = theirs.session WHERE ours.session = ? AND machine IS NOT NULL"""
    for turn, other in db.execute(repeated, (session,)).fetchall():
        archive.remove_sighting(turn, other)
        archive.maybe_empty.add(other)
    for (turn,) in db.execute("SELECT turn FROM sighting WHERE session = ?", (session,)).fetchall():
        if turn not in present and not touches_any(reading.job.settings.exclusions, bodies.load(db, turn)):
            _mark(archive, turn, session)


def mark_missing_files(archive: Archive) -> None:
    """A file whose whole folder has gone may only have been moved or unmounted."""
    sql = """SELECT turn, session, path FROM session CROSS JOIN sighting ON sighting.session = session.id
             WHERE kind = 'memory' AND path IS NOT NULL"""
    for turn, session, path in archive.db.execute(sql).fetchall():
        if not os.path.lexists(path) and os.access(os.path.dirname(path), os.X_OK):
            _mark(archive, turn, session)


def _mark(archive: Archive, turn: int, session: int) -> None:
    entry = bodies.load(archive.db, turn)
    archive.db.execute("UPDATE sighting SET reader = NULL WHERE turn = ?", (turn,))  # or a new reader would remove it
    if not entry.steps:  # a heading whose text was still to be written
        archive.remove_sighting(turn, session)
        archive.maybe_empty.add(session)
    elif not entry.question.startswith(DELETED):
        sighting = Sighting("", [], entry.at, 0)
        archive.rewrite_turn(turn, turn_record(sighting, len(entry.steps), as_deleted(entry), clipped=True))
