"""Opening the archive, and taking turns to write to it."""

import os
import sqlite3

from backtrail import __version__
from backtrail.errors import BacktrailError
from backtrail.machine import stamp
from backtrail.store.migrations import MIGRATIONS

ARCHIVE = "archive.db"
LOCK = "writer.lock"
PACKAGE = os.path.dirname(os.path.dirname(__file__))


def connect(folder: str, *, patience: float = 60) -> sqlite3.Connection:
    """Open the archive, creating or migrating it if need be. Statements commit at once unless in a transaction."""
    db = sqlite3.connect(private_file(folder, ARCHIVE), timeout=patience, isolation_level=None)
    try:
        if format_of(db) != len(MIGRATIONS):
            with WriterLock(folder):
                _migrate(db, folder)
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY")
    except BaseException:
        db.close()
        raise
    return db


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def private_file(folder: str, name: str) -> str:
    """The path of one of our files, which then exists and is its owner's alone."""
    path = os.path.join(folder, name)
    # Closing any descriptor of a file drops this process's SQLite locks on it, so open only a new one.
    if not os.path.exists(path):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        if not os.listdir(folder):
            os.chmod(folder, 0o700)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    return path


def program_stamp() -> str:
    """Changes with every install, after which agents and derived tables may differ."""
    return f"{__version__} {stamp(os.path.join(PACKAGE, 'agents'))} {stamp(os.path.join(PACKAGE, 'ingest', 'indexes'))}"


def is_prepared(db: sqlite3.Connection) -> bool:
    """Whether the derived tables are those that this program expects."""
    found = db.execute("SELECT 1 FROM derived WHERE name = 'program' AND version = ?", (program_stamp(),))
    return found.fetchone() is not None


def run_script(db: sqlite3.Connection, script: str) -> None:
    """Run statements inside the current transaction, which `executescript` would commit."""
    for statement in script.split(";"):
        db.execute(statement)


class BusyError(BacktrailError):
    """Another process is writing, and the caller chose not to wait."""


class WriterLock:
    """One writer at a time. SQLite's own lock works on every system and ends with its process."""

    def __init__(self, folder: str, *, wait: bool = True) -> None:
        self.path, self.wait = private_file(folder, LOCK), wait

    def __enter__(self) -> None:
        # Short waits, because SQLite's sleep cannot be interrupted from the keyboard.
        self.holder = sqlite3.connect(self.path, timeout=0.2 if self.wait else 0, isolation_level=None)
        while True:
            try:
                self.holder.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                if not self.wait:
                    self.holder.close()
                    raise BusyError("another backtrail is indexing; try again when it has finished") from None
            else:
                return

    def __exit__(self, *_: object) -> None:
        self.holder.close()


def _migrate(db: sqlite3.Connection, folder: str) -> None:
    found = format_of(db)
    if found > len(MIGRATIONS):
        raise BacktrailError(f"the archive in {folder} was written by a newer backtrail; upgrade backtrail to read it")
    if found == 0:
        db.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")
    for version, script in enumerate(MIGRATIONS[found:], found + 1):
        db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {version}; COMMIT")
