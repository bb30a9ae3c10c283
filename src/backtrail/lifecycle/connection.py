"""Opening the archive in this program's format."""

import os
import sqlite3

from backtrail.errors import BacktrailError
from backtrail.store.database import ARCHIVE, SETTINGS, format_of, open_unmigrated
from backtrail.store.migrations import MIGRATIONS

OLDEST_SQLITE = (3, 37)  # which brought `pragma_table_list`


def connect(folder: str, *, timeout: float = 60) -> sqlite3.Connection:
    """Open the archive, creating or migrating it if need be. Statements commit at once unless in a transaction."""
    _check_version()
    if not os.path.exists(os.path.join(folder, ARCHIVE)):
        from backtrail.store.versions import create

        create(folder)
    db = open_unmigrated(folder, timeout)
    try:
        if format_of(db) != len(MIGRATIONS):
            from backtrail.store.versions import migrate

            migrate(db, folder)
        db.executescript(SETTINGS)
    except BaseException:
        db.close()
        raise
    return db


def check_sqlite_features() -> None:
    """SQLite can be built without them, and its errors then look like damage."""
    _check_version()
    db = sqlite3.connect(":memory:")
    try:
        db.executescript("CREATE VIRTUAL TABLE probe USING fts5(text); SELECT * FROM json_each('[]')")
    except sqlite3.OperationalError as error:
        raise _unfit(f"lacks a feature ({error})") from None
    finally:
        db.close()


def _check_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise _unfit("is too old")


def _unfit(fault: str) -> BacktrailError:
    needed = ".".join(map(str, OLDEST_SQLITE))
    return BacktrailError(
        f"this Python's SQLite {sqlite3.sqlite_version} {fault}; install backtrail with a Python that has "
        f"SQLite {needed} or later, with FTS5 and JSON"
    )
