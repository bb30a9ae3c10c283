"""Taking parcels in: each is opened on any core, and stored in one transaction with its receipt."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import chain, islice

from backtrail.errors import BacktrailError
from backtrail.git.first_commit import ask_first_commit
from backtrail.ingest.logs.exclusions import covers, read_exclusions
from backtrail.ingest.workers import in_parallel
from backtrail.machine import Machine
from backtrail.paths import resolve
from backtrail.store.database import WriterLock, is_prepared, transaction
from backtrail.store.side_files import set_aside
from backtrail.sync.merging import Merger
from backtrail.sync.parcels import Parcel, digest
from backtrail.sync.reports import Imported, Skipped
from backtrail.sync.unpacking import ImportRules, Opened, open_parcel

WORTH_PARALLEL = 4  # parcels


class Importer:
    def __init__(self, db: sqlite3.Connection, machine: Machine, *, full: bool = False) -> None:
        self.db, self.machine, self.rules = db, machine, _import_rules(db, machine)
        self.tally, self.machines, self.skipped = Counter[str](), set[str](), list[Skipped]()
        self.known = set[int]()
        # What was turned away under other exclusions, or lost to damage since, is wanted again.
        self.rules_receipt = digest(b"proviso", *map(os.fsencode, (*self.rules.exclusions, *set_aside(machine.store))))
        if full or not self._has(self.rules_receipt):
            with WriterLock(machine.store), transaction(db):
                db.execute("DELETE FROM receipt")
                db.execute("INSERT INTO receipt VALUES (?)", (self.rules_receipt,))

    def receipts(self) -> list[int]:
        return [each for (each,) in self.db.execute("SELECT hash FROM receipt")]

    def has_taken(self, name: str) -> bool:
        return self._has(digest(name.encode()))

    def take(self, parcels: Iterable[Parcel]) -> None:
        rest = iter(parcels)
        first, work = list(islice(rest, WORTH_PARALLEL)), partial(open_parcel, self.rules)
        few = len(first) < WORTH_PARALLEL
        for opened in map(work, first) if few else in_parallel(work, chain(first, rest), lambda parcel: parcel.name):
            if opened.problem:
                self.skipped.append(Skipped(opened.name, opened.problem))
            if opened.digests:
                self._store(opened)

    def report(self) -> Imported:
        tally = self.tally
        taken = tally["turns"], tally["files"], sorted(self.machines)
        return Imported(*taken, len(self.known), tally["refused"], self.skipped, tally["left_out"])

    def _store(self, opened: Opened) -> None:
        # The lock is not held between parcels, so a slow link never keeps a query waiting.
        with WriterLock(self.machine.store), transaction(self.db):
            if not (is_prepared(self.db) and self._has(self.rules_receipt)):
                raise BacktrailError("the archive was purged or upgraded during the import; run it again")
            merger = Merger(self.db, opened.written)
            tally = merger.merge(opened.arrivals)
            receipts = opened.digests if opened.problem else [*opened.digests, digest(opened.name.encode())]
            self.db.executemany("INSERT OR IGNORE INTO receipt VALUES (?)", zip(receipts, strict=True))
        self.tally.update(tally, files=1)
        self.known |= merger.known
        if tally["turns"]:
            self.machines.add(opened.machine)

    def _has(self, receipt: int) -> bool:
        return self.db.execute("SELECT 1 FROM receipt WHERE hash = ?", (receipt,)).fetchone() is not None


def _import_rules(db: sqlite3.Connection, machine: Machine) -> ImportRules:
    exclusions = read_exclusions(machine)
    seen = db.execute("SELECT folder, remote, first_commit FROM checkout").fetchall() if exclusions else []
    names = {remote or first for folder, remote, first in seen if covers(exclusions, folder)}
    for repository in exclusions.repositories:
        if covers(exclusions, repository.root):
            names.update(repository.remotes() or [ask_first_commit(machine, repository)])
    return ImportRules(resolve(machine.home), exclusions, frozenset(names - {""}))
