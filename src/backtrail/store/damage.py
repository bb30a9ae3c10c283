"""Telling from an error what may be wrong with the archive."""

import errno
import sqlite3

from backtrail.errors import BacktrailError
from backtrail.store.database import UNWRITABLE, code_of

UNREADABLE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
SYMPTOMS = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_TOOBIG)


def may_be_damage(error: Exception) -> bool:
    """SQLite does not notice all damage, and a row that is missing or of the wrong type can trip any code."""
    elsewhere = BacktrailError | OSError | UnicodeEncodeError
    return not isinstance(error, elsewhere) and code_of(error) in (0, *UNREADABLE, *SYMPTOMS)


def is_garbled_text(error: Exception | None) -> bool:
    """Whether a row held text that is not UTF-8, which is damage that SQLite's own checks pass over."""
    return isinstance(error, sqlite3.OperationalError) and not code_of(error)


def is_unwritable(error: Exception) -> bool:
    """Whether the disk is full or read-only, which still leaves the archive to be read."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
    return code_of(error) in UNWRITABLE
