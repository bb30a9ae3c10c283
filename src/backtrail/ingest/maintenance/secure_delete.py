"""Leaving no deleted bytes behind. Callers hold the writer's lock."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager

from backtrail.errors import BacktrailError
from backtrail.store import side_files

FREE_PAGES, COPIES_TOO = 1, 2
TIMEOUT = 30  # seconds


@contextmanager
def temp_files_in_store(db: sqlite3.Connection) -> Iterator[None]:
    """For work as large as the archive. Its temporary files go in our folder, since /tmp can be memory, or shared."""
    quoted = os.path.dirname(db.execute("PRAGMA database_list").fetchall()[0][2]).replace("'", "''")
    db.executescript(f"PRAGMA temp_store = FILE; PRAGMA temp_store_directory = '{quoted}'")
    try:
        yield
    finally:
        db.executescript("PRAGMA temp_store_directory = ''; PRAGMA temp_store = MEMORY")


def schedule_scrub(db: sqlite3.Connection, depth: int) -> None:
    """Call it in the transaction that deletes, so that the next refresh scrubs if this process is killed first."""
    db.execute("INSERT INTO upkeep VALUES ('scrub', ?1) ON CONFLICT DO UPDATE SET value = max(value, ?1)", (depth,))


def scrub_if_scheduled(db: sqlite3.Connection, folder: str) -> None:
    for (depth,) in db.execute("SELECT value FROM upkeep WHERE name = 'scrub'").fetchall():
        (side_files.remove_copies if depth == COPIES_TOO else side_files.remove_leftovers)(folder)
        if db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'words'").fetchone():
            db.execute("INSERT INTO words (words) VALUES ('optimize')")  # deleted words stay in old segments
        scrub(db)
        db.execute("DELETE FROM upkeep WHERE name = 'scrub'")


def scrub(db: sqlite3.Connection) -> None:
    """Rewrite the file without its free space, and empty the write-ahead log."""
    with temp_files_in_store(db):
        db.execute("VACUUM")
    # A checkpoint that is held up says so in its result and raises nothing. It waits for readers, but not for another.
    deadline = time.monotonic() + TIMEOUT
    while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() > deadline:
            raise BacktrailError(
                "another program is reading the archive, so deleted text is still in its files; "
                "close that program and run `backtrail index`"
            )
        time.sleep(0.05)
