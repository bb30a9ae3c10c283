"""Comparing the archive with the logs, and the derived tables with the archive. Nothing is changed."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from backtrail.ingest import derived_tables
from backtrail.ingest.cleared_text import lacks
from backtrail.ingest.indexes import all_indexes, words
from backtrail.ingest.logs.batches import read_to_the_end
from backtrail.ingest.logs.ledger import Ledger
from backtrail.ingest.logs.reading import Reading, Settings
from backtrail.ingest.memory_entries import entry_marks, without_forgotten_sentences
from backtrail.ingest.records import TurnRecord, session_mark, storable
from backtrail.ingest.turn_matching import Source, find_copies
from backtrail.machine import Machine, stamp
from backtrail.store import bodies
from backtrail.store.database import private_file

MOST_NAMED = 50


class DeepCheck(NamedTuple):
    ok: bool
    logs: int
    turns: int
    faults: list[str]


def deep_check(db: sqlite3.Connection, machine: Machine) -> DeepCheck:
    faults = [text for (text,) in db.execute(f"PRAGMA integrity_check({MOST_NAMED})") if text != "ok"]
    if faults:
        return DeepCheck(False, 0, 0, faults)
    ledger, settings = Ledger(db), Settings.of(machine)
    jobs = [job for (log,) in db.execute("SELECT id FROM log").fetchall() if (job := ledger.job(log, settings))]
    forgotten = {banned for (banned,) in db.execute("SELECT hash FROM forgotten")}
    seen: set[int] = set()
    for readings in read_to_the_end([job._replace(bookmark=None, memo=None) for job in jobs]):
        for reading in readings:
            seen.update(turn.sighting.marks[0] for turn in reading.turns)
            faults += _missing(db, reading, forgotten)
    faults += _differing_tables(db, machine.store)
    return DeepCheck(not faults, len(jobs), len(seen), faults[:MOST_NAMED])


def _missing(db: sqlite3.Connection, reading: Reading, forgotten: set[int]) -> Iterator[str]:
    job = reading.job
    watched = db.execute("SELECT path, stamp FROM watched_path WHERE log = ?", (job.log,))
    if any(stamp(path) != known for path, known in watched):
        return  # it has grown since it was indexed, as a live log does
    sessions = {each.name: each for each in reading.sessions}
    for turn in reading.turns:
        seen = turn.sighting
        session = sessions[seen.session]
        named = db.execute("SELECT id FROM session WHERE name = ? AND agent = ?", (session.name, job.agent))
        row = next((each for (each,) in named), None)
        copies = find_copies(db, turn, Source(row, storable(job.path), document=session.kind != "chat"))
        bans = entry_marks(bodies.unpack(turn.body))[:1] if session.kind == "memory" else (*copies.marks, turn.gist)
        family = [session_mark(job.agent, name or "") for name in (session.name, session.parent)]
        due = without_forgotten_sentences(turn, forgotten) if session.kind == "memory" else turn
        if due and forgotten.isdisjoint([*bans, *family]) and (fault := _fault(db, due, copies.turns, row)):
            yield f"{job.path}:{seen.line or 1}: this turn is {fault} the archive"


def _fault(db: sqlite3.Connection, record: TurnRecord, copies: list[int], session: int | None) -> str | None:
    held = """SELECT weight, body FROM turn JOIN place ON place.turn = turn.id JOIN sighting ON sighting.turn = turn.id
              WHERE turn.id = ? AND sighting.session = ?"""
    for turn in copies:
        for weight, body in db.execute(held, (turn, session)):
            return "cut short in" if weight < record.weight or lacks(body, record.body) else None
    return "missing from"


def _differing_tables(db: sqlite3.Connection, folder: str) -> Iterator[str]:
    """Derive everything again in a copy, and compare."""
    with (
        tempfile.TemporaryDirectory(prefix="proof-", dir=folder) as scratch,
        closing(sqlite3.connect(private_file(scratch, "copy"), isolation_level=None)) as copy,
    ):
        db.backup(copy)
        before = _digests(copy)
        derived_tables.drop_all(copy)
        derived_tables.prepare(copy)
        for table, digest in _digests(copy).items():
            if before.get(table) != digest:
                yield f"the derived table {table} does not agree with the turns"


def _digests(db: sqlite3.Connection) -> dict[str, int]:
    """Of each derived table's rows, without what depends on the order of indexing: row ids, and words that wait."""
    words.flush(db)
    listed = dict(db.execute("SELECT name, tables FROM derived"))
    plain = {name for (name,) in db.execute("SELECT name FROM pragma_table_list WHERE type = 'table'")}
    indexes = [name for name, index in all_indexes().items() if not index.is_cache]
    tables = {table for index in (*indexes, "placing") for table in listed[index].split()} & plain
    digests = {}
    for table in sorted({*tables, "words_vocabulary"}):
        columns = {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}
        steady = ", ".join(f'"{name}"' for name in sorted(columns - tables - {"id"}))
        digests[table] = sum(map(hash, db.execute(f'SELECT {steady} FROM "{table}"')))
    return digests
