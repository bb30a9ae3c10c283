"""Making an archive, migrating an older one, and refusing a newer one."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from backtrail.errors import BacktrailError
from backtrail.store import side_files
from backtrail.store.database import (
    APPLICATION_ID,
    ARCHIVE,
    WriterLock,
    format_of,
    open_read_only,
    private_file,
    run_script,
    transaction,
)
from backtrail.store.migrations import MIGRATIONS

PAGE_SIZE = 8192


def create(folder: str) -> None:
    with WriterLock(folder):
        if not os.path.exists(os.path.join(folder, ARCHIVE)):
            with draft(folder) as db:
                create_tables(db, len(MIGRATIONS))
                publish(db, folder, ARCHIVE)


@contextmanager
def draft(folder: str) -> Iterator[sqlite3.Connection]:
    """An empty database that is removed unless it is published. Callers hold the writer's lock."""
    side_files.remove_database(os.path.join(folder, side_files.DRAFT))
    path = private_file(folder, side_files.DRAFT)
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute(f"PRAGMA page_size = {PAGE_SIZE}")
            yield db
    finally:
        side_files.remove_database(path)


def publish(db: sqlite3.Connection, folder: str, name: str) -> None:
    """Close the draft, and give it its name in one step."""
    db.execute("PRAGMA journal_mode = WAL")
    db.close()
    side_files.remove_companions(os.path.join(folder, name))  # SQLite would apply another file's log to this one
    os.replace(os.path.join(folder, side_files.DRAFT), os.path.join(folder, name))


def create_tables(db: sqlite3.Connection, version: int) -> None:
    """Run the migrations up to this format. Each commits together with its number."""
    found = format_of(db)
    for number, steps in enumerate(MIGRATIONS[found:version], found + 1):
        with transaction(db):
            for step in [*steps, f"PRAGMA user_version = {number}; PRAGMA application_id = {APPLICATION_ID}"]:
                if isinstance(step, str):
                    run_script(db, step)
                else:
                    step(db)


def migrate(db: sqlite3.Connection, folder: str) -> None:
    checked_format(db, folder)
    with WriterLock(folder):
        if (found := checked_format(db, folder)) < len(MIGRATIONS):
            with draft(folder) as copy:
                db.backup(copy)
                publish(copy, folder, side_files.backup_name(found))
            create_tables(db, len(MIGRATIONS))


def checked_format(db: sqlite3.Connection, folder: str) -> int:
    """The archive's format. If it is one that this program must not touch, `db` is closed."""
    found, path = format_of(db), os.path.join(folder, ARCHIVE)
    ours = db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    if found == len(MIGRATIONS) or (ours and 0 < found < len(MIGRATIONS)):
        return found
    if ours and found > 0:
        refusal = f"the archive in {folder} was written by a newer backtrail; upgrade backtrail to read it"
    elif ours or db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'sighting'").fetchone():
        raise sqlite3.DatabaseError("the archive's header is damaged")
    else:
        refusal = f"{path} is another program's; set BACKTRAIL_HOME to another folder"
    # The last connection to close copies the write-ahead log into the file, unless it is one that cannot write.
    if os.path.exists(f"{path}-wal") and os.path.getsize(f"{path}-wal"):
        with closing(open_read_only(path)):
            db.close()
    db.close()
    raise BacktrailError(refusal)


def durable_columns(version: int | None = None) -> dict[str, list[tuple[str, str, bool]]]:
    """For each durable table, each column's name, its type, and whether it must have a value."""
    is_row_id = "pk AND type = 'INTEGER' AND (SELECT max(pk) FROM pragma_table_info(?1)) = 1"
    sql = f"""SELECT name, iif({is_row_id}, 'ROWID', type), "notnull" FROM pragma_table_info(?1)"""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as model:
        create_tables(model, version or len(MIGRATIONS))
        return {table: model.execute(sql, (table,)).fetchall() for table in sorted(tables_of(model) - {"derived"})}


def tables_of(db: sqlite3.Connection) -> set[str]:
    sql = r"SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'"
    return {name for (name,) in db.execute(sql)}
