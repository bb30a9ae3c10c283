"""Opening the archive, and taking turns to write to it."""

import os
import sqlite3
from collections.abc import Callable

from backtrail import __version__
from backtrail.errors import BacktrailError
from backtrail.machine import stamp

ARCHIVE = "archive.db"
LOCK = "writer.lock"
APPLICATION_ID = 0x6274726C  # "btrl"
PACKAGE = os.path.dirname(os.path.dirname(__file__))
SETTINGS = """
PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 8388608
"""
# A full or read-only disk gives any of these, by which file had to be made or to grow.
UNWRITABLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


def open_unmigrated(folder: str, timeout: float = 60) -> sqlite3.Connection:
    """Open the archive in whatever format it has."""
    path = os.path.join(folder, ARCHIVE)
    # An archive is whole before it gets its name. SQLite would take an empty one for new, and delete its log.
    if os.path.getsize(path) < 512:
        raise sqlite3.DatabaseError("the archive's file was cut short")
    try:
        return _opened(sqlite3.connect(path, timeout=timeout, isolation_level=None))
    except sqlite3.OperationalError as error:
        if code_of(error) not in UNWRITABLE:
            raise
        # Even a reader writes an index of the write-ahead log, unless told to keep it in memory or that there is none.
        return open_read_only(path, timeout, "&readonly_shm=1" if os.path.exists(f"{path}-wal") else "&immutable=1")


def write_if_free(db: sqlite3.Connection, write: Callable[[sqlite3.Connection], object]) -> None:
    """Fill a cache beside a query, whose connection may be holding one view of the archive.

    It never waits: nothing is written while another process is writing, or if the archive is read-only.
    """
    from contextlib import closing, suppress

    with suppress(sqlite3.OperationalError):
        [(path,)] = db.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list WHERE name = 'main'").fetchall()
        folder, name = os.path.split(os.fsdecode(path))
        if name == ARCHIVE:
            with closing(open_unmigrated(folder, 0)) as writer, writer:
                writer.executescript(f"{SETTINGS}; BEGIN IMMEDIATE")
                write(writer)


def open_read_only(path: str, timeout: float = 60, options: str = "") -> sqlite3.Connection:
    from urllib.parse import quote

    address = f"file:{quote(os.fsencode(path))}?mode=ro{options}"
    return _opened(sqlite3.connect(address, timeout=timeout, isolation_level=None, uri=True))


def _opened(db: sqlite3.Connection) -> sqlite3.Connection:
    """SQLite touches no file until the first statement."""
    try:
        format_of(db)
    except BaseException:
        db.close()
        raise
    return db


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def code_of(error: BaseException) -> int:
    """SQLite's primary result code; 0 for an error that did not come from it."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def private_file(folder: str, name: str) -> str:
    """The path of one of our files, which then exists and is its owner's alone."""
    path = os.path.join(folder, name)
    if not os.path.exists(path):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        if not os.listdir(folder):
            os.chmod(folder, 0o700)
        # Closing any descriptor of a file drops this process's SQLite locks on it, so open only a new one.
        try:  # noqa: SIM105 - contextlib is slow to import
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            pass
    return path


def program_stamp() -> str:
    """Changes with every install, after which agents, derived tables and masking may differ."""
    parts = (("agents",), ("ingest", "indexes"), ("masking", "rules.py"))
    return " ".join([__version__, *(str(stamp(os.path.join(PACKAGE, *part))) for part in parts)])


def is_prepared(db: sqlite3.Connection) -> bool:
    """Whether the derived tables are those that this program expects."""
    found = db.execute("SELECT 1 FROM derived WHERE name = 'program' AND version = ?", (program_stamp(),))
    return found.fetchone() is not None


def run_script(db: sqlite3.Connection, script: str) -> None:
    """Run statements inside the current transaction, which `executescript` would commit."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
    db.execute(statement)


def transaction(db: sqlite3.Connection) -> sqlite3.Connection:
    """Begin a write, for a `with` statement that then commits it or rolls it back."""
    db.execute("BEGIN IMMEDIATE")
    return db


class BusyError(BacktrailError):
    """Another process is writing, and the caller chose not to wait."""


class WriterLock:
    """One writer at a time. SQLite's own lock works on every system and ends with its process."""

    def __init__(self, folder: str, *, wait: bool = True) -> None:
        self.path, self.wait = private_file(folder, LOCK), wait

    def __enter__(self) -> None:
        if os.path.getsize(self.path):  # it holds nothing, so whatever is in it is damage
            os.truncate(self.path, 0)
        # Short waits, because SQLite's sleep cannot be interrupted from the keyboard.
        self.holder = sqlite3.connect(self.path, timeout=0.2 if self.wait else 0, isolation_level=None)
        try:
            while not self._take():
                if not self.wait:
                    raise BusyError("another backtrail is indexing; try again when it has finished")  # noqa: TRY301
        except BaseException:
            self.holder.close()
            raise

    def __exit__(self, *_: object) -> None:
        self.holder.close()

    def _take(self) -> bool:
        try:
            self.holder.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if code_of(error) != sqlite3.SQLITE_BUSY:
                raise
            return False
        return True
