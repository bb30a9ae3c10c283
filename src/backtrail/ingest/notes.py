"""Storing and removing notes. A note is a session of one turn, so it is masked, synced and forgotten like any other."""

import os
import sqlite3

from backtrail.errors import BacktrailError
from backtrail.ingest.maintenance.forget import Choice, forget
from backtrail.ingest.records import SessionRecord, Sighting, mark, masked_session, turn_record
from backtrail.ingest.writer import Archive
from backtrail.machine import Machine
from backtrail.model import Step, Tool, Touch, Turn
from backtrail.paths import resolve
from backtrail.store.database import WriterLock, transaction

AUTHOR = "note"  # stands where an agent's id would
LONGEST = 20_000


def add_note(db: sqlite3.Connection, machine: Machine, text: str, file: str | None = None) -> str:
    """Store a note, about a file if one is given, and return its id."""
    if not (text := text.strip()):
        raise BacktrailError("the note is empty; give the text to remember")
    if len(text) > LONGEST:
        raise BacktrailError(f"the note is longer than {LONGEST:,} characters; keep it in a file, and note where")
    name, now, cwd = f"note-{os.urandom(6).hex()}", machine.now(), resolve(machine.cwd)
    steps: list[Step] = [Tool("remember", "ok", (Touch("attach", file),), at=now)] if file else []
    record = turn_record(Sighting(name, [mark(AUTHOR, name)], now, now), 1, Turn(text, steps, now, cwd))
    session = masked_session(SessionRecord(name, AUTHOR, "note", cwd=cwd, started=now))
    with WriterLock(machine.store), transaction(db):
        archive = Archive(db)
        if row := archive.add_session(session):
            archive.add_turn(row, record, None)
        archive.settle()
    return name


def remove_note(db: sqlite3.Connection, machine: Machine, name: str) -> None:
    """Remove a note, and remember that it was, so that no import brings it back."""
    with WriterLock(machine.store):
        sql = "SELECT turn, session FROM sighting JOIN session ON session.id = session WHERE name = ? AND agent = ?"
        for turn, session in db.execute(sql, (name, AUTHOR)).fetchall():
            forget(db, machine, Choice({turn}, {session}))
