"""Bringing the archive up to date with the logs. The caller holds the writer's lock."""

import sqlite3
import time
from collections.abc import Callable
from itertools import chain

from backtrail.ingest.checkouts import Checkouts
from backtrail.ingest.deleted_memories import mark_missing_entries, mark_missing_files
from backtrail.ingest.format_1_hashes import carry_over
from backtrail.ingest.logs.batches import WORTH_PARALLEL, cost, read_to_the_end
from backtrail.ingest.logs.excluded_work import without_excluded
from backtrail.ingest.logs.ledger import Ledger
from backtrail.ingest.logs.reader_upgrades import Rereading
from backtrail.ingest.logs.reading import Reading, Settings
from backtrail.ingest.logs.rewinds import withdraw
from backtrail.ingest.maintenance.forget import without_forgotten
from backtrail.ingest.maintenance.secure_delete import scrub_if_scheduled
from backtrail.ingest.records import storable
from backtrail.ingest.session_secrets import SessionSecrets
from backtrail.ingest.writer import Archive
from backtrail.machine import Machine
from backtrail.store.database import transaction
from backtrail.store.freshness import Staleness

Progress = Callable[[int, int], None]  # bytes done, of bytes in all
ROOM_TO_WRITE = "PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 4000"  # so that a page is written once
WORK_PER_PLACING = 5
LEAST_WORK = 0.2  # seconds between commits, each of which writes the busiest pages again


def refresh(db: sqlite3.Connection, machine: Machine, stale: Staleness, progress: Progress | None = None) -> int:
    """Read what has changed, and return how many logs that was."""
    ledger, settings, archive = Ledger(db), Settings.of(machine), Archive(db)
    checkouts, secrets = Checkouts(db, machine), SessionSecrets(archive, machine.store)
    db.executescript(ROOM_TO_WRITE)
    names, read = None if stale.everything else stale.agents, set[int]()
    while True:
        with transaction(db):
            if names is None or names:
                from backtrail.ingest.logs.rescan import rescan

                rescan(db, machine, settings, names)
            wanted = sorted((stale.logs | ledger.unread()) - read)
            jobs = [job for log in wanted if (job := ledger.job(log, settings))]
            if names is None or names or len(jobs) < len(wanted):
                mark_missing_files(archive)
                archive.settle()
        read.update(job.log for job in jobs)
        total, done = sum(map(cost, jobs)), 0
        batches, placing = read_to_the_end(jobs), 0.0
        for first in batches:
            with transaction(db):
                # Every commit places anew all sessions that share a turn. Where that is slow, commits are fewer.
                due = time.monotonic() + max(LEAST_WORK, WORK_PER_PLACING * placing)
                for readings in chain([first], batches):
                    for reading in readings:
                        _store(secrets.masked(without_excluded(reading, archive)), archive, ledger, checkouts)
                    done += sum(cost(reading.job) for reading in readings if not reading.more)
                    if (began := time.monotonic()) >= due:
                        break
                secrets.settle()
                checkouts.note(archive.changed)
                archive.settle()
                placing = time.monotonic() - began
            if progress and total >= WORTH_PARALLEL:
                progress(min(done, total), total)
        # New sessions can name new projects, which may hold logs of their own; and a log that went may have a copy.
        names = ledger.agents_in_projects()
        if not (names or ledger.unread() - read):
            scrub_if_scheduled(db, machine.store)
            return len(read)


def _store(reading: Reading, archive: Archive, ledger: Ledger, checkouts: Checkouts) -> None:
    rows = {session.name: row for session in reading.sessions if (row := archive.add_session(session))}
    for record in reading.sessions:
        if record.name in rows:
            checkouts.note_stated(rows[record.name], record)
    path = storable(reading.job.path)
    rereading = Rereading(archive, reading, rows)
    rereading.begin()
    for turn in reading.turns:
        carry_over(archive, turn)
    stored = {
        archive.add_turn(session, turn, path, rereading.reader)
        for turn in rereading.records()
        if (session := rows.get(turn.sighting.session))
    }
    for memory in archive.memories.intersection(rows.values()):
        mark_missing_entries(archive, reading, memory, stored)
    rereading.end(stored)
    withdraw(archive.db, reading.withdrawals, rows, path)
    reading = without_forgotten(reading, archive)
    held = {turn.sighting.session for turn in reading.turns}
    ledger.note_reading(reading, [row for name, row in rows.items() if name in held])
