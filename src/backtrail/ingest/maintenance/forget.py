"""Removing turns for good, and keeping the hashes by which they are refused from then on."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple

from backtrail.ingest import derived_tables
from backtrail.ingest.logs.forgotten_steps import moments
from backtrail.ingest.logs.ledger import Ledger
from backtrail.ingest.logs.reading import Reading
from backtrail.ingest.maintenance.secure_delete import (
    COPIES_TOO,
    schedule_scrub,
    scrub_if_scheduled,
    temp_files_in_store,
)
from backtrail.ingest.maintenance.still_in_logs import read_again
from backtrail.ingest.memory_entries import entry_marks, sentence_marks
from backtrail.ingest.records import TurnRecord, content_hash, session_mark, title_mark
from backtrail.ingest.turn_matching import variant_marks
from backtrail.ingest.writer import Archive
from backtrail.machine import Machine
from backtrail.store import bodies
from backtrail.store.database import WriterLock, transaction
from backtrail.store.sql import LISTED
from backtrail.store.versions import durable_columns


class Choice(NamedTuple):
    turns: set[int]  # with their sub-agents' work
    sessions: set[int]  # that are refused whole, with whatever they go on to hold
    checkouts: Collection[int] = ()  # of a project, which sessions that stay may have visited


def forget(db: sqlite3.Connection, machine: Machine, choice: Choice) -> None:
    """The caller holds the writer's lock, and made the choice under it."""
    with temp_files_in_store(db), transaction(db):
        turns, whole = _json(choice.turns), _with_sub_agents(db, choice.sessions)
        touched = _ids(db, f"SELECT session FROM sighting WHERE turn IN {LISTED}", turns) | whole
        at = max(machine.now(), db.execute("SELECT coalesce(max(at), 0) + 1 FROM forgetting").fetchone()[0])
        counts = f"SELECT ?, count(DISTINCT session), count(DISTINCT head) FROM place WHERE turn IN {LISTED}"
        db.execute(f"INSERT INTO forgetting (at, sessions, turns) {counts}", (at, turns))
        bans = _ids(db, f"SELECT hash FROM mark WHERE turn IN {LISTED}", turns)
        # Without a time, the same words could be said again in earnest.
        bans.update(content_hash(turn) for each in choice.turns if (turn := bodies.load(db, each)).at)
        sql = f"SELECT turn, name FROM place JOIN session ON id = session WHERE kind = 'memory' AND turn IN {LISTED}"
        for row, name in db.execute(sql, (turns,)):
            bans.update(entry_marks(entry := bodies.load(db, row)), sentence_marks(name, entry))
        untitled = f"UPDATE session SET title = NULL WHERE id IN {LISTED} RETURNING id, agent, name"
        for session, agent, name in db.execute(untitled, (_json(touched),)).fetchall():
            bans.add((session_mark if session in whole else title_mark)(agent, name))
        db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", [(banned, at) for banned in bans])
        _delete(db, "turn", turns)
        emptied = _json(whole | (touched - _ids(db, "SELECT DISTINCT session FROM sighting")))
        _delete(db, "session", emptied)
        _delete(db, "checkout", _json(choice.checkouts))
        db.execute(f"DELETE FROM log_session WHERE session IN {LISTED}", (emptied,))
        derived_tables.drop_quotations(db)
        derived_tables.outdate_indexes(db)
        derived_tables.derive(db)
        schedule_scrub(db, COPIES_TOO)
    scrub_if_scheduled(db, machine.store)


def lift_ban(db: sqlite3.Connection, machine: Machine, at: int) -> None:
    """Let in again what was forgotten at this time and is in a log here. The next refresh stores it."""
    with WriterLock(machine.store):
        banned, lifted, logs = _ids(db, "SELECT hash FROM forgotten WHERE at = ?", at), set[int](), set[int]()
        for reading in read_again(db, machine, sorted(_ids(db, "SELECT id FROM log"))):
            seen = {each for turn in reading.turns for each in _possible_bans(turn)}
            held = {turn.sighting.session for turn in reading.turns}
            named = {
                (session.name in held, marker(session.agent, name))
                for session in reading.sessions
                for name in filter(None, (session.name, session.parent))
                for marker in (session_mark, title_mark)
            }
            # A file of titles is read again too, but it alone does not show that a session still exists.
            lifted |= banned & (seen | {each for with_turns, each in named if with_turns})
            if not banned.isdisjoint(seen | {each for _, each in named}):
                logs.add(reading.job.log)
        with transaction(db):
            db.execute(f"DELETE FROM forgotten WHERE hash IN {LISTED}", (_json(lifted),))
            db.execute("DELETE FROM forgetting WHERE at = ? AND at NOT IN (SELECT at FROM forgotten)", (at,))
            Ledger(db).reread(f"id IN {LISTED}", _json(logs))


def without_forgotten(reading: Reading, archive: Archive) -> Reading:
    """A reading's notes for next time can quote a title or a turn, so none is kept about a forgotten session."""
    return reading.without_notes_on({session.name for session in reading.sessions if archive.withholds(session)})


def _possible_bans(turn: TurnRecord) -> list[int]:
    seen, entry = turn.sighting, bodies.unpack(turn.body)
    as_memory = (*entry_marks(entry), *(() if entry.tools() else sentence_marks(seen.session, entry)))
    return [*seen.marks, *seen.former, turn.gist, *variant_marks(turn), *moments(turn, entry), *as_memory]


def _with_sub_agents(db: sqlite3.Connection, sessions: set[int]) -> set[int]:
    sql = f"""WITH RECURSIVE family (id, name, agent) AS (
                  SELECT id, name, agent FROM session WHERE id IN {LISTED} UNION
                  SELECT b.id, b.name, b.agent FROM family a JOIN session b ON b.parent = a.name AND b.agent = a.agent)
              SELECT id FROM family"""
    return _ids(db, sql, _json(sessions))


def _delete(db: sqlite3.Connection, table: str, ids: str) -> None:
    """Delete rows, and those of every durable table that has a column named after theirs."""
    db.execute(f"DELETE FROM {table} WHERE id IN {LISTED}", (ids,))
    for other, columns in durable_columns().items():
        if any(name == table for name, _, _ in columns):
            db.execute(f'DELETE FROM "{other}" WHERE {table} IN {LISTED}', (ids,))


def _ids(db: sqlite3.Connection, sql: str, *values: object) -> set[int]:
    return {each for (each,) in db.execute(sql, values)}


def _json(ids: Iterable[int]) -> str:
    return json.dumps(list(ids))
