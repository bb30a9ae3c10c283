"""What hooks have told each listener, as hashes. It has a database of its own, so they never wait for an indexer."""

import os
import sqlite3

from backtrail.machine import DAY
from backtrail.store.database import private_file
from backtrail.text.line_keys import file_key

FILE = "hooks.db"
KEPT_FOR = 90 * DAY
SCHEMA = """
CREATE TABLE IF NOT EXISTS told (listener, key, at, PRIMARY KEY (listener, key)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS watched (listener, key, at, lines, PRIMARY KEY (listener, key));
PRAGMA user_version = 1
"""


def _open(folder: str) -> sqlite3.Connection:
    db = sqlite3.connect(private_file(folder, FILE), timeout=1, isolation_level=None)
    try:
        db.execute("PRAGMA synchronous = OFF")
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            db.executescript(f"BEGIN IMMEDIATE; {SCHEMA}; COMMIT")
    except sqlite3.Error:
        db.close()
        raise
    return db


class Delivered:
    """One listener's part of the record."""

    def __init__(self, folder: str, listener: int) -> None:
        self.db, self.listener = _open(folder), listener

    def told(self, listener: int | None = None) -> dict[int, int]:
        """The time at which each topic was told, by its key."""
        return dict(self.db.execute("SELECT key, at FROM told WHERE listener = ?", (listener or self.listener,)))

    def add(self, keys: list[int], now: int) -> None:
        self.db.executemany(
            "INSERT OR IGNORE INTO told VALUES (?, ?, ?)", [(self.listener, each, now) for each in keys]
        )

    def clear(self) -> None:
        self.db.execute("DELETE FROM told WHERE listener = ?", (self.listener,))

    def watched(self, path: str) -> str | None:
        sql = "SELECT lines FROM watched WHERE listener = ? AND key = ?"
        return next((lines for (lines,) in self.db.execute(sql, (self.listener, key(path))).fetchall()), None)

    def watch(self, path: str, lines: str, now: int) -> None:
        self.db.execute("INSERT OR REPLACE INTO watched VALUES (?, ?, ?, ?)", (self.listener, key(path), now, lines))

    def close(self) -> None:
        self.db.close()


def key(*words: str) -> int:
    return file_key("\0".join(words))


def prune_delivered(folder: str, now: int) -> None:
    """Drop what is old, and start afresh if the file is damaged."""
    from contextlib import closing

    try:
        with closing(_open(folder)) as db:
            db.execute("DELETE FROM told WHERE at < ?", (now - KEPT_FOR,))
            db.execute("DELETE FROM watched WHERE at < ?", (now - DAY,))
    except sqlite3.OperationalError:
        pass  # it is busy
    except sqlite3.DatabaseError:
        os.remove(os.path.join(folder, FILE))
