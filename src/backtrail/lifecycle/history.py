"""The library's entry: an open archive that can bring itself up to date."""

from __future__ import annotations

import sqlite3

from backtrail.debug import debug
from backtrail.lifecycle.connection import connect
from backtrail.lifecycle.repair import repair_archive, with_repair
from backtrail.machine import Machine
from backtrail.store.database import WriterLock, is_prepared, transaction
from backtrail.store.published import UNSETTLED, has_changed, removed_clones, see_all, see_only

TYPE_CHECKING = False  # importing `typing` would cost the quickest commands a third of their time
if TYPE_CHECKING:
    from typing import Self

    from backtrail.ingest.refresh import Progress


class History:
    """Pass `db` to the functions in `backtrail.query`. Use it from one thread.

    Damage that opening or refreshing meets is repaired, after which `db` is a new connection and `notice` says what was
    done. With `repairs=False` the error is raised, for a front end that puts `with_repair` round all of its work.
    """

    def __init__(self, machine: Machine | None = None, *, repairs: bool = True) -> None:
        self.machine, self._repairs = machine or Machine(), repairs
        self.notice: str | None = None
        if repairs:
            with_repair(self._open, self._repair_closed)
        else:
            self._open()

    def refresh(self, *, wait: bool = True, progress: Progress | None = None) -> int:
        """Read the logs that have changed, and return how many there were.

        Raises BusyError if another process is at it and `wait` is false.
        """
        if self._repairs:
            try:
                return with_repair(lambda: self._refresh(wait=wait, progress=progress), self.repair)
            finally:
                see_only(self.db, self.machine.cwd)
        return self._refresh(wait=wait, progress=progress)

    def snapshot(self) -> sqlite3.Connection:
        """The connection, held to one unchanging view until it commits or closes."""
        self.db.execute("BEGIN")
        see_only(self.db, self.machine.cwd)
        return self.db

    def is_empty(self) -> bool:
        """Whether it holds no turn and knows of no log."""
        return not self.db.execute("SELECT 1 FROM turn UNION ALL SELECT 1 FROM log LIMIT 1").fetchone()

    def repair(self, symptom: Exception | None = None) -> str | None:
        """Examine the archive, as after a query's `sqlite3.DatabaseError`. Says what was done; None if it is sound."""
        self.close()
        notice = self._repair_closed(symptom)
        self._open()
        return notice

    def _repair_closed(self, symptom: Exception | None) -> str | None:
        notice = repair_archive(self.machine, symptom)
        self.notice = notice or self.notice
        return notice

    def _open(self) -> None:
        self.db = connect(self.machine.store)
        try:
            if not is_prepared(self.db):
                with WriterLock(self.machine.store):
                    self._prepare()
            if chosen := self.machine.environ.get("BACKTRAIL_STORES"):
                self._check_stores({name.strip() for name in chosen.split(",")})
            if self._repairs:  # the library's callers query `db` itself
                see_only(self.db, self.machine.cwd)
        except BaseException:
            self.close()
            raise

    def _refresh(self, *, wait: bool, progress: Progress | None) -> int:
        see_all(self.db)
        read = self._read_logs(wait=wait, progress=progress)
        if has_changed(self.db, self.machine.cwd) or removed_clones(self.db):
            from backtrail.ingest.published.indexing import refresh_published

            with WriterLock(self.machine.store, wait=wait):
                self._prepare()
                read += refresh_published(self.db, self.machine, progress)
        return read

    def _read_logs(self, *, wait: bool, progress: Progress | None) -> int:
        from backtrail.store.freshness import staleness

        version = self._version()
        stale = staleness(self.db, self.machine)
        if not stale:
            debug("no log has changed since it was read; `backtrail index --full --debug` reads all again")
            return 0
        from backtrail.ingest.maintenance.secure_delete import scrub_if_scheduled
        from backtrail.ingest.refresh import refresh

        with WriterLock(self.machine.store, wait=wait):
            if self._version() != version:
                self._prepare()
                stale = staleness(self.db, self.machine)
            scrub_if_scheduled(self.db, self.machine.store)
            return refresh(self.db, self.machine, stale, progress)

    def look_again(self, *, full: bool = False) -> None:
        """Have the next refresh look for agents afresh and retry what failed; with `full`, read every log again."""
        from backtrail.ingest.logs.ledger import Ledger

        with WriterLock(self.machine.store), transaction(self.db):
            self.db.execute("DELETE FROM watched_variable")
            self.db.execute("UPDATE published_clone SET stamp = ?", (UNSETTLED,))
            self.db.execute("DELETE FROM publication WHERE ?", (full,))
            Ledger(self.db).reread(
                "1" if full else "id IN (SELECT log FROM problem WHERE kind IN ('timed-out', 'unreadable'))"
            )

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _prepare(self) -> None:
        if is_prepared(self.db):
            return
        from backtrail.ingest.derived_tables import derive
        from backtrail.ingest.maintenance.remasking import remask
        from backtrail.ingest.maintenance.secure_delete import scrub_if_scheduled, temp_files_in_store
        from backtrail.store.versions import checked_format

        db, folder = self.db, self.machine.store
        checked_format(db, folder)  # a newer program may have migrated it since it was opened
        with temp_files_in_store(db), transaction(db):
            remask(db, folder)
            derive(db)
        scrub_if_scheduled(db, folder)

    def _check_stores(self, chosen: set[str]) -> None:
        """An unknown id stops a command even if it would not refresh."""
        if not chosen <= {name for (name,) in self.db.execute("SELECT id FROM agent")}:
            from backtrail.formats.log_finder import LogFinder
            from backtrail.ingest.logs.discovery import chosen_agents

            chosen_agents(LogFinder(self.machine))

    def _version(self) -> int:
        """Changes when another connection commits."""
        return int(self.db.execute("PRAGMA data_version").fetchone()[0])
