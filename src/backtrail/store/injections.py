"""What hooks have said. It has a database of its own, so that a hook never waits for an indexer."""

import sqlite3

from backtrail.store.database import private_file

FILE = "hooks.db"
SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS told (
    listener TEXT NOT NULL, key INTEGER NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (listener, key)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS injection (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    event TEXT NOT NULL,
    cwd TEXT NOT NULL,
    sources TEXT NOT NULL,
    text TEXT NOT NULL
);
PRAGMA user_version = 1;
COMMIT
"""


def open_injections(folder: str) -> sqlite3.Connection:
    db = sqlite3.connect(private_file(folder, FILE), timeout=1, isolation_level=None)
    db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
    if not db.execute("PRAGMA user_version").fetchone()[0]:
        db.executescript(SCHEMA)
    return db
