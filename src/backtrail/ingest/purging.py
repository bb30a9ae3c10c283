"""Emptying the archive. It is emptied in place, because other processes may have it open."""

import sqlite3

from backtrail.ingest.derived import drop_all
from backtrail.store.database import WriterLock


def drop_derived(db: sqlite3.Connection, folder: str) -> None:
    with WriterLock(folder):
        drop_all(db)
        scrub(db)


def purge(db: sqlite3.Connection, folder: str) -> None:
    """Remove all but the hashes of what was forgotten, which must not be indexed again."""
    with WriterLock(folder):
        drop_all(db)
        with db:
            db.execute("BEGIN IMMEDIATE")
            tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'forgotten'"
            for (table,) in db.execute(tables).fetchall():
                db.execute(f'DELETE FROM "{table}"')
        scrub(db)


def scrub(db: sqlite3.Connection) -> None:
    """Leave no deleted bytes in free pages or in the write-ahead log."""
    db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
