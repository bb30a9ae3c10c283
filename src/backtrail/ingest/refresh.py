"""Bringing the archive up to date with the logs. The caller holds the writer's lock."""

import sqlite3
from collections.abc import Callable, Iterator

from backtrail import agents
from backtrail.errors import BacktrailError
from backtrail.formats.log import MEGABYTE
from backtrail.ingest.archive import Archive
from backtrail.ingest.ledger import Ledger
from backtrail.ingest.reading import Job, Reading, read_all
from backtrail.ingest.records import storable
from backtrail.machine import Machine
from backtrail.store.freshness import SETTINGS, Staleness

READING_REVISION = 1  # raise it when code that all readers share improves, and every log is read again
BATCH = 8 * MEGABYTE
WORTH_PARALLEL = 32 * MEGABYTE
LEAST_COST = 16 * 1024  # opening a small log takes as long as reading this much

Progress = Callable[[int, int], None]  # bytes done, of bytes in all


def refresh(db: sqlite3.Connection, machine: Machine, stale: Staleness, progress: Progress | None = None) -> int:
    """Read what has changed, and return how many logs that was."""
    ledger, seconds = Ledger(db), _timeout(machine)
    with db:
        db.execute("BEGIN IMMEDIATE")
        if stale.everything or stale.agents:
            _survey(db, ledger, machine, stale)
        jobs = [job for log in sorted(stale.logs | ledger.unread()) if (job := ledger.job(log, machine, seconds))]
    count, total, done = len(jobs), sum(map(_cost, jobs)), 0
    archive = Archive(db)
    while jobs:
        unfinished = []
        for readings in _read(jobs):
            with db:
                db.execute("BEGIN IMMEDIATE")
                for reading in readings:
                    _store(reading, archive, ledger)
                archive.settle()
            unfinished += [reading.job.log for reading in readings if reading.more]
            done += sum(_cost(reading.job) for reading in readings if not reading.more)
            if progress and total >= WORTH_PARALLEL:
                progress(min(done, total), total)
        jobs = [job for log in unfinished if (job := ledger.job(log, machine, seconds))]
    return count


def _survey(db: sqlite3.Connection, ledger: Ledger, machine: Machine, stale: Staleness) -> None:
    from backtrail.ingest.discovery import chosen_agents, discover
    from backtrail.scout import Scout

    if stale.everything:
        settings = Scout(machine)
        modules = chosen_agents(settings)
        ledger.keep_agents(list(modules))
        ledger.note_survey(SETTINGS, settings, {})
    else:
        modules = {
            agent: module for agent, module in db.execute("SELECT id, module FROM agent") if agent in stale.agents
        }
    for name, module in modules.items():
        agent, scout = agents.load(module), Scout(machine)
        ledger.note_agent(name, module, f"{READING_REVISION}.{agent.revision}")
        found = discover(agent, scout)
        ledger.note_survey(name, scout, found)


def _read(jobs: list[Job]) -> Iterator[list[Reading]]:
    batches: list[list[Job]] = []
    room = 0
    for job in jobs:
        if room <= 0:
            batches.append([])
            room = BATCH
        batches[-1].append(job)
        room -= _cost(job)
    if len(batches) == 1 or sum(map(_cost, jobs)) < WORTH_PARALLEL:
        return map(read_all, batches)
    from backtrail.ingest.workers import read_in_parallel

    return read_in_parallel(batches)


def _cost(job: Job) -> int:
    return LEAST_COST if job.bookmark or job.memo else max(job.size, LEAST_COST)


def _store(reading: Reading, archive: Archive, ledger: Ledger) -> None:
    rows = {session.name: row for session in reading.sessions if (row := archive.add_session(session))}
    path = storable(reading.job.path)
    for turn in reading.turns:
        if session := rows.get(turn.sighting.session):
            archive.add_turn(session, turn, path)
    held = {turn.sighting.session for turn in reading.turns}
    ledger.note_reading(reading, [row for name, row in rows.items() if name in held])


def _timeout(machine: Machine) -> float:
    try:
        return float(machine.environ.get("BACKTRAIL_STORE_TIMEOUT") or 600)
    except ValueError:
        raise BacktrailError("BACKTRAIL_STORE_TIMEOUT is not a number; give it in seconds") from None
