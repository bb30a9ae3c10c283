"""Emptying the archive. It is emptied in place, because other processes may have it open."""

import sqlite3

from backtrail.ingest import derived
from backtrail.ingest.remasking import remask
from backtrail.ingest.scrubbing import COPIES_TOO, owe_scrub, scrub, scrub_if_owed, spilling
from backtrail.store import files
from backtrail.store.database import WriterLock
from backtrail.store.migrations import MIGRATIONS
from backtrail.store.versions import draft, durable_columns, lay_out

__all__ = ["drop_derived", "purge", "scrub"]

KEPT = ("forgotten", "forgetting")  # or what was forgotten would be indexed again


def drop_derived(db: sqlite3.Connection, folder: str) -> None:
    with WriterLock(folder):
        with spilling(db):
            derived.drop_all(db)
        scrub(db)


def purge(db: sqlite3.Connection, folder: str) -> None:
    """Write an empty archive over this one, which takes little time and room however large it was."""
    with WriterLock(folder):
        files.remove_copies(folder)
        with draft(folder) as empty:
            lay_out(empty, len(MIGRATIONS))
            with empty:
                empty.execute("BEGIN")
                for table in KEPT:
                    places = ",".join("?" * len(durable_columns()[table]))
                    empty.executemany(f"INSERT INTO {table} VALUES ({places})", db.execute(f"SELECT * FROM {table}"))
                owe_scrub(empty, COPIES_TOO)
                remask(empty, folder)
                derived.derive(empty)
            empty.backup(db)
        scrub_if_owed(db, folder)
