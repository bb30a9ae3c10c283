"""Creating, dropping and rebuilding the derived tables. Callers hold the writer's lock."""

import sqlite3
import zlib

from backtrail import __version__
from backtrail.git import cache as git_cache
from backtrail.ingest import turn_numbering
from backtrail.ingest.indexes import all_indexes, derive_rows
from backtrail.ingest.logs import ledger
from backtrail.store import bodies, published
from backtrail.store.database import program_stamp, run_script, transaction
from backtrail.store.versions import tables_of


def prepare(db: sqlite3.Connection) -> None:
    with transaction(db):
        derive(db)


def outdate_indexes(db: sqlite3.Connection) -> None:
    """Have `derive` build them anew. Deleting rows is not enough to be rid of text: FTS5 keeps it in old segments."""
    db.execute("UPDATE derived SET version = '' WHERE name NOT IN ('ledger', 'published')")


def derive(db: sqlite3.Connection) -> None:
    """Within a transaction, bring every derived table to what this program expects, rebuilding those that differ."""
    indexes = all_indexes()
    parts = {name: (index.schema, index.revision) for name, index in indexes.items()}
    parts |= {"ledger": (ledger.SCHEMA, 1), "placing": (turn_numbering.SCHEMA, 1), "git": (git_cache.SCHEMA, 1)}
    parts["published"] = (published.SCHEMA, zlib.crc32(__version__.encode()))  # each release reads it again
    wanted = {name: f"{zlib.crc32(schema.encode())} {revision}" for name, (schema, revision) in parts.items()}
    present = tables_of(db)
    for name, version, tables in db.execute("SELECT name, version, tables FROM derived").fetchall():
        if wanted.get(name) == version and present.issuperset(tables.split()):
            del parts[name]
        else:
            _drop(db, name, tables)
    for name, (schema, _) in parts.items():
        before = tables_of(db)
        run_script(db, schema)
        db.execute("INSERT INTO derived VALUES (?, ?, ?)", (name, wanted[name], " ".join(tables_of(db) - before)))
    if empty := [index for name, index in indexes.items() if name in parts]:
        for turn_id, body in db.execute("SELECT id, body FROM turn"):
            for index, rows in zip(empty, derive_rows(bodies.unpack(body), empty), strict=True):
                index.insert(db, turn_id, rows)
    if "placing" in parts:
        turn_numbering.number_turns(db, {session for (session,) in db.execute("SELECT id FROM session")})
    db.execute("DELETE FROM watched_variable")  # another program may know other agents
    db.execute("INSERT INTO derived VALUES ('program', ?, '')", (program_stamp(),))


def drop_all(db: sqlite3.Connection) -> None:
    with transaction(db):
        for name, tables in db.execute("SELECT name, tables FROM derived").fetchall():
            _drop(db, name, tables)


def _drop(db: sqlite3.Connection, name: str, tables: str) -> None:
    # In order, so that a full-text table goes before the tables that it keeps under longer names.
    for table in sorted(tables.split()):
        db.execute(f'DROP TABLE IF EXISTS "{table}"')
    db.execute("DELETE FROM derived WHERE name = ?", (name,))


def drop_quotations(db: sqlite3.Connection) -> None:
    """Clear what the ledger quotes from logs. A log without a bookmark is read from the top when it next changes."""
    if {"log", "surveyed_folder", "watched_path"} <= tables_of(db):
        db.execute("UPDATE log SET bookmark = NULL, memo = NULL")
        db.execute("DELETE FROM surveyed_folder")
        db.execute("DELETE FROM watched_path WHERE log = ?", (ledger.NO_LOG,))
