"""Another program's SQLite store, read without being changed."""

import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import Any
from urllib.parse import quote

from backtrail.events import Event, Problem
from backtrail.formats.log import Log
from backtrail.machine import settled_stamp, stamp

LOCK_TIMEOUT = 0.25  # seconds; a query should not wait on another program, and the next one tries again
SHARE_SECONDS = 1.5  # of reading, after which what has been read is stored; bounds memory
KEPT_PROBLEMS = 20  # for each session
MAGIC = b"SQLite format 3\0"
WAL_FORMAT = 2
UNLOCKED, SHARED, COPIED = "immutable=1", "mode=ro&readonly_shm=1", "mode=rw"
CLOCK_TICK = 0.025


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
    path = os.path.realpath(log.path)
    wal = log.companion(path + "-wal").path  # commits land here long before the main file changes
    deadline = time.monotonic() + log.seconds
    memo, before, mode = log.memo, stamp(path), _mode(path)
    try:
        with ExitStack() as stack:
            address = f"file:{quote(os.fsencode(_copy(path, stack) if mode == COPIED else path))}?{mode}"
            connection = stack.enter_context(closing(sqlite3.connect(address, uri=True, timeout=LOCK_TIMEOUT)))
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.set_progress_handler(lambda: time.monotonic() >= deadline, 10_000)
            if mode == SHARED:
                _open_wal(connection, log, wal)
            # `trusted_schema` stays on: without it, SQLite 3.40 refuses any store with an index on JSON.
            connection.execute("BEGIN")
            yield Database(connection)
    except TimeoutError:
        log.retry = True  # what was read is kept, so each try gets further
        raise
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_INTERRUPT:
            log.retry = True
            raise TimeoutError from None
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
            raise BlockingIOError("locked by another program") from None
        raise PermissionError(f"not a readable store: {error}") from None
    finally:
        # With no lock held, a program that started meanwhile may have changed pages under the reading.
        if mode in (UNLOCKED, COPIED) and stamp(path) != before:
            log.memo, log.more, log.retry = memo, False, True


def outline(log: Log) -> bytes:
    """What stands for a store's first bytes when its format is to be told: a line of `table.column` for each column."""
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%'"
    with database(log) as db:
        tables = [row["name"] for row in db.rows(sql)]
        lines = [f"\n{table}.{column}\n" for table in tables for column in db.columns(table)]
    return MAGIC + "".join(lines).encode()


def having(*columns: str) -> Callable[[bytes], bool]:
    """Recognises a store that has any of these, each written `table.column`."""
    return lambda head: head.startswith(MAGIC) and any(f"\n{column}\n".encode() in head for column in columns)


def read_changed(log: Log, stamps: Mapping[Any, object], read: Callable[[Any], Iterable[Event]]) -> Iterator[Event]:
    """The events of each session whose stamp differs from the last reading's. Call it once a reading."""
    started, memo = time.monotonic(), log.memo or {}
    spent = memo.get("spent", 0)  # on earlier shares
    known = memo.get("sessions", {})
    wanted = {key: zlib.crc32(repr(sign).encode(errors="replace")) for key, sign in stamps.items()}
    # Each holds a stamp and then the session's problems, since a reading replaces all of a store's problems.
    done = {str(key): entry for key, sign in wanted.items() if (entry := known.get(str(key))) and entry[0] == sign}
    log.memo = {"sessions": done}
    yield from (Problem(*problem) for entry in done.values() for problem in entry[1:])
    for key in [key for key in wanted if str(key) not in done]:
        if spent + time.monotonic() - started >= log.seconds:
            raise TimeoutError
        problems: list[list[str]] = []
        for event in _guarded(read, key):
            if type(event) is Problem and len(problems) < KEPT_PROBLEMS:
                problems.append([event.kind, event.detail[:200]])
            yield event
        done[str(key)] = [wanted[key], *problems]
        if (taken := time.monotonic() - started) > SHARE_SECONDS:
            log.memo["spent"], log.more = spent + taken, True
            return


def _guarded(read: Callable[[Any], Iterable[Event]], key: object) -> Iterator[Event]:
    try:
        yield from read(key)
    except (ValueError, TypeError, LookupError, AttributeError, RuntimeError):
        yield Problem("bad-record", "a session of an unexpected shape")


def _mode(path: str) -> str:
    """An ordinary read-only open of a WAL store would create files beside it, or write to its shared memory."""
    with open(path, "rb") as file:
        if file.read(19)[18:] != bytes([WAL_FORMAT]):
            return "mode=ro"
    if not os.path.exists(path + "-wal") or os.path.getsize(path + "-wal") == 0:
        return UNLOCKED
    return SHARED if os.path.exists(path + "-shm") else COPIED


def _open_wal(connection: sqlite3.Connection, log: Log, wal: str) -> None:
    """Run as root, SQLite sets the WAL's owner again, which every later query would take for a change."""
    before = stamp(wal)
    connection.execute("PRAGMA schema_version").fetchall()
    if stamp(wal) != before:
        time.sleep(CLOCK_TICK)
        log.companions[wal] = settled_stamp(wal)


def _copy(path: str, stack: ExitStack) -> str:
    """A WAL that has lost its index can be read only where one may be built."""
    import shutil
    import tempfile

    copy = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "store")
    for suffix in ("", "-wal"):
        shutil.copyfile(path + suffix, copy + suffix)
    return copy
