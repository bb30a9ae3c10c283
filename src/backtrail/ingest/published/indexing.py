"""Bringing the archive up to date with what is published in a clone. The caller holds the writer's lock."""

import importlib
import json
import os
import sqlite3
from collections.abc import Iterator
from functools import partial

from backtrail.debug import debug
from backtrail.git.command import Git, GitError
from backtrail.git.repository import Repository, repository_at
from backtrail.ingest.checkouts import Checkouts, add_visit
from backtrail.ingest.logs.batches import BATCH, LEAST_COST, WORTH_PARALLEL, in_batches
from backtrail.ingest.logs.exclusions import Exclusions, covers, read_exclusions
from backtrail.ingest.published.reading import ReadySession, read_batch
from backtrail.ingest.published.relocation import Clone
from backtrail.ingest.published.sources import Publication
from backtrail.ingest.records import TurnRecord, mark, storable
from backtrail.ingest.refresh import ROOM_TO_WRITE, Progress
from backtrail.ingest.workers import in_parallel
from backtrail.ingest.writer import Archive
from backtrail.machine import Machine, settled_stamp
from backtrail.store.database import transaction
from backtrail.store.published import UNSETTLED, combined, has_changed, removed_clones, source_stamps


def refresh_published(db: sqlite3.Connection, machine: Machine, progress: Progress | None = None) -> int:
    """Read what is new in the current clone and remove what has gone. Returns how many sessions were read."""
    archive = Archive(db)
    with transaction(db):
        for git in removed_clones(db):
            _remove(archive, git, _keys(db, git))
            db.execute("DELETE FROM published_clone WHERE git = ?", (git,))
            db.execute("DELETE FROM commit_link WHERE git = ?", (git,))
    if (repository := repository_at(machine.cwd)) and has_changed(db, machine.cwd):
        try:
            return _Indexer(archive, machine, repository).run(progress)
        except GitError as error:
            debug("published history is not read: %s", error)
    return 0


class _Indexer:
    def __init__(self, archive: Archive, machine: Machine, repository: Repository) -> None:
        self.archive, self.db, self.repository = archive, archive.db, repository
        self.git, self.checkouts = Git(machine, repository.main), Checkouts(archive.db, machine)
        self.exclusions = read_exclusions(machine)

    def run(self, progress: Progress | None) -> int:
        db, clone, stamps = self.db, self.repository.git, source_stamps(self.repository, settled_stamp)
        listed: dict[str, Publication] = {}
        links = []
        for module in () if covers(self.exclusions, self.repository.main) else stamps:
            for each in _listed(module, self.git):
                listed.setdefault(storable(each.key), each._replace(key=storable(each.key)))
                links += [
                    (clone, link.name, storable(each.key), link.at, json.dumps(link.files)) for link in each.links
                ]
        versions = dict(db.execute("SELECT key, version FROM publication WHERE git = ?", (clone,)))
        wanted = [each for key, each in listed.items() if versions.get(key) != each.version and not self._is_ours(key)]
        db.executescript(ROOM_TO_WRITE)
        with transaction(db):
            _remove(self.archive, clone, _keys(db, clone) - listed.keys())
            db.execute("DELETE FROM commit_link WHERE git = ?", (clone,))
            db.executemany("INSERT OR REPLACE INTO commit_link VALUES (?, ?, ?, ?, ?)", links)
            self._note(UNSETTLED)
        total, done = sum(map(_cost, wanted)), 0
        for batch, readings in _read(self.git, self.repository.main, self.exclusions, wanted):
            with transaction(db):
                _remove(self.archive, clone, {each.key for each in batch})
                for publication, sessions in zip(batch, readings, strict=True):
                    for session in sessions:
                        self._store(publication.key, session)
                    db.execute(
                        "INSERT INTO publication VALUES (?, ?, ?)", (clone, publication.key, publication.version)
                    )
                self.archive.settle()
            done += sum(map(_cost, batch))
            if progress and total > BATCH:
                progress(done, total)
        self._note(combined(stamps))
        return len(wanted)

    def _note(self, stamp: int) -> None:
        values = self.repository.git, os.fsencode(self.repository.shared), stamp
        self.db.execute("INSERT OR REPLACE INTO published_clone VALUES (?, ?, ?)", values)

    def _store(self, key: str, session: ReadySession) -> None:
        record, clone = session.record, self.repository.git
        if self._is_ours(record.name) or self._is_ours(record.parent) or self.archive.refuses(record):
            return
        name, parent = self._free_name(record.name), record.parent and self._free_name(record.parent)
        if (row := self.archive.add_session(record._replace(name=name, parent=parent), published=True)) is None:
            return
        self.db.execute("UPDATE session SET published_in = ?, publication = ? WHERE id = ?", (clone, key, row))
        self.archive.maybe_empty.add(row)
        for turn in filter(self._is_new, session.turns):
            # Marks of the clone's own, so that it can never change a turn that came from anywhere else.
            marks = [mark("published", clone, each) for each in turn.sighting.marks]
            sighting = turn.sighting._replace(session=name, marks=marks)
            self.archive.add_turn(row, turn._replace(sighting=sighting), None)
        for checkout in self.checkouts.around(self.repository.main):
            add_visit(self.db, row, checkout, record.started or 0)

    def _is_ours(self, name: str | None) -> bool:
        return bool(
            self.db.execute("SELECT 1 FROM session WHERE name = ? AND published_in IS NULL", (name,)).fetchone()
        )

    def _is_new(self, turn: TurnRecord) -> bool:
        """A published fork may replay turns that were recorded here, or forgotten here."""
        sql = "SELECT 1 FROM mark WHERE hash = ?1 UNION ALL SELECT 1 FROM forgotten WHERE hash = ?1"
        return not any(self.db.execute(sql, (each,)).fetchone() for each in turn.sighting.marks)

    def _free_name(self, name: str) -> str:
        """Each clone has its own copy of a session."""
        sql, clone = "SELECT 1 FROM session WHERE name = ? AND published_in != ?", self.repository.git
        return f"{name}:{mark(clone) & 0xFFFFFF:x}" if self.db.execute(sql, (name, clone)).fetchone() else name


def _listed(module: str, git: Git) -> list[Publication]:
    try:
        return list(importlib.import_module(module).publications(git))
    except Exception as error:  # noqa: BLE001 - what others pushed must not stop answers from the user's own logs
        debug("%s is passed over until it changes, or `backtrail index` is run: %r", module, error)
        return []


def _read(
    git: Git, root: str, exclusions: Exclusions, wanted: list[Publication]
) -> Iterator[tuple[list[Publication], list[list[ReadySession]]]]:
    batches = in_batches(wanted, _cost)
    files = git.run("ls-files", "-z").split("\0") if wanted else []
    work = partial(read_batch, Clone(root, files), exclusions)
    few = sum(map(_cost, wanted)) < WORTH_PARALLEL
    readings = map(work, batches) if few else in_parallel(work, batches, lambda batch: batch[0].key)
    return zip(batches, readings, strict=True)


def _cost(publication: Publication) -> int:
    return max(publication.size, LEAST_COST)


def _keys(db: sqlite3.Connection, git: str) -> set[str]:
    sql = "SELECT key FROM publication WHERE git = ?1 UNION SELECT publication FROM session WHERE published_in = ?1"
    return {key for (key,) in db.execute(sql, (git,))}


def _remove(archive: Archive, git: str, keys: set[str]) -> None:
    db = archive.db
    for key in keys:
        sql = "SELECT id FROM session WHERE published_in = ? AND publication = ?"
        for (session,) in db.execute(sql, (git, key)).fetchall():
            archive.remove_session(session)
        db.execute("DELETE FROM publication WHERE git = ? AND key = ?", (git, key))
    archive.settle()
