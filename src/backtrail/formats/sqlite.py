"""Another program's SQLite store, read without being changed."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import Any
from urllib.parse import quote

from backtrail.events import Event, Problem
from backtrail.formats.log import Log

LOCK_PATIENCE = 0.25  # seconds; a query should not wait on another program, and the next one tries again
SHARE_SECONDS = 1.5  # of reading, after which what has been read is stored; bounds memory
WAL_FORMAT = 2


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def rows(self, sql: str, *values: object) -> Iterator[dict[str, Any]]:
        """Each row by column name. With `SELECT *` and `get`, a column that some versions lack does no harm."""
        cursor = self.connection.execute(sql, values)
        names = [column[0] for column in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    def pairs(self, sql: str, *values: object) -> dict[Any, Any]:
        """The second column by the first."""
        return dict(self.connection.execute(sql, values))

    def columns(self, table: str) -> set[str]:
        """Empty if there is no such table."""
        return {name for (name,) in self.connection.execute("SELECT name FROM pragma_table_info(?)", (table,))}


@contextmanager
def database(log: Log) -> Iterator[Database]:
    """One unchanging view of the store at `log.path`. For a store beside a log, pass `log.companion(path)`."""
    log.companion(log.path + "-wal")  # commits land here long before the main file changes
    deadline = time.monotonic() + log.seconds
    try:
        with ExitStack() as stack:
            connection = stack.enter_context(closing(_connect(log.path, stack)))
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.set_progress_handler(lambda: time.monotonic() >= deadline, 10_000)
            connection.executescript("PRAGMA trusted_schema = OFF; BEGIN")
            yield Database(connection)
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_INTERRUPT:
            raise TimeoutError from None
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise BlockingIOError("locked by another program") from None
        raise PermissionError(f"not a readable store: {error}") from None


def read_changed(log: Log, stamps: Mapping[Any, object], read: Callable[[Any], Iterable[Event]]) -> Iterator[Event]:
    """The events of each session whose stamp differs from the last reading's. Call it once a reading."""
    started = time.monotonic()
    known = log.memo or {}
    log.memo = {str(key): known[str(key)] for key in stamps if str(key) in known}
    for key, stamp in stamps.items():
        if log.memo.get(str(key)) == str(stamp):
            continue
        if time.monotonic() - started >= log.seconds:
            raise TimeoutError
        try:
            yield from read(key)
        except (ValueError, TypeError, LookupError, AttributeError):
            yield Problem("bad-record", "a session of an unexpected shape")
        log.memo[str(key)] = str(stamp)
        if time.monotonic() - started > SHARE_SECONDS:
            log.more = True
            return


def _connect(path: str, stack: ExitStack) -> sqlite3.Connection:
    """An ordinary read-only open of a WAL store would create files beside it, or write to its shared memory."""
    path = os.path.realpath(path)
    with open(path, "rb") as file:
        uses_wal = file.read(19)[18:] == bytes([WAL_FORMAT])
    pending = os.path.exists(path + "-wal") and os.path.getsize(path + "-wal") > 0
    if not uses_wal:
        mode = "mode=ro"
    elif not pending:
        mode = "immutable=1"
    elif os.path.exists(path + "-shm"):
        mode = "mode=ro&readonly_shm=1"
    else:
        copy = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "store")
        for suffix in ("", "-wal"):
            shutil.copyfile(path + suffix, copy + suffix)
        path, mode = copy, "mode=rw"
    return sqlite3.connect(f"file:{quote(os.fsencode(path))}?{mode}", uri=True, timeout=LOCK_PATIENCE)
