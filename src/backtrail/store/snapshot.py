"""Opening the archive for a hook, which may neither wait nor migrate nor repair."""

import os
import sqlite3

from backtrail.errors import BacktrailError
from backtrail.store.database import ARCHIVE, format_of, is_prepared
from backtrail.store.migrations import MIGRATIONS

TIMEOUT = 0.2  # seconds to wait for a locked archive


def open_as_it_is(folder: str) -> sqlite3.Connection:
    # SQLite would take an empty file for a new database, and delete its write-ahead log.
    if os.path.isfile(path := os.path.join(folder, ARCHIVE)) and os.path.getsize(path):
        db = sqlite3.connect(path, timeout=TIMEOUT, isolation_level=None)
        try:
            db.execute("BEGIN")
            if format_of(db) == len(MIGRATIONS) and is_prepared(db):
                return db
        except sqlite3.Error:
            pass
        db.close()
    raise BacktrailError("the index is not ready; `backtrail index` builds it")
