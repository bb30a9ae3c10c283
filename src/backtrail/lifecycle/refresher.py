"""Keeps the archive current for a long-running server, without making any answer wait long for it."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from queue import SimpleQueue

from backtrail.errors import BacktrailError
from backtrail.lifecycle.connection import connect
from backtrail.lifecycle.history import History
from backtrail.lifecycle.repair import internal_error, repair_archive, with_repair
from backtrail.machine import Machine
from backtrail.store.damage import may_be_damage
from backtrail.store.database import is_prepared
from backtrail.store.published import see_only

TIMEOUT = 1.0  # seconds that an answer waits for a refresh
TRUST = 60.0  # seconds for which an archive that proved sound is not examined again
CHECKING = "After an error, the archive is being checked, and repaired if need be. Ask again shortly."


class Refresher:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.folder = machine, machine.cwd
        self.requests: SimpleQueue[Future[None]] = SimpleQueue()
        self.share_read: float | None = None  # during a long refresh
        self.reading = threading.Lock()  # recovery reads the file itself, which would drop a query's locks on it
        self.repairing = False
        self.symptom: Exception | None = None  # a query's failure that damage could explain
        self.trusted_until = 0.0
        self.news: str | None = None  # of damage, until an answer has carried it
        # A daemon, so that the server ends with its client; indexing is safe to cut short.
        threading.Thread(target=self._serve, daemon=True).start()
        self.requests.put(Future())

    @contextmanager
    def current(self, folder: str | None = None) -> Iterator[tuple[sqlite3.Connection, str | None]]:
        """One unchanging view of the archive, and a caveat if it is not up to date.

        It holds what is published in the clone around `folder`, by default the working folder.
        """
        self.folder = folder = folder or self.machine.cwd
        caveat = self._refresh()
        if self.repairing:
            raise BacktrailError(CHECKING)
        try:
            with self.reading, closing(connect(self.machine.store)) as db:
                db.execute("BEGIN")
                if not is_prepared(db):
                    raise BacktrailError(caveat or "the index is being rebuilt. Ask again shortly.")  # noqa: TRY301
                see_only(db, folder)
                news = self.news
                yield db, " ".join(filter(None, [news, caveat])) or None
                self.news = None if self.news is news else self.news
        except Exception as error:
            if not may_be_damage(error):
                raise
            if not self._is_trusted():
                self.symptom = error
                self._refresh()
            raise (internal_error(error) if self._is_trusted() else BacktrailError(CHECKING)) from error

    def _refresh(self) -> str | None:
        request: Future[None] = Future()
        self.requests.put(request)
        try:
            request.result(TIMEOUT if self.share_read is None else 0)
        except TimeoutError:
            done = f" ({self.share_read:.0%} read)" if self.share_read else ""
            return f"This answer is partial: logs are still being indexed{done}. Ask again shortly."
        except Exception as error:  # noqa: BLE001 - the archive as it is can still answer
            return f"This answer may be out of date, because indexing failed: {error}"
        return None

    def _serve(self) -> None:
        while True:
            waiting = [self.requests.get()]
            while not self.requests.empty():
                waiting.append(self.requests.get())
            try:
                self._update()
            except Exception as error:  # noqa: BLE001 - handed to those who wait
                for request in waiting:
                    request.set_exception(error)
            else:
                for request in waiting:
                    request.set_result(None)
            self.share_read = None

    def _is_trusted(self) -> bool:
        return time.monotonic() <= self.trusted_until

    def _update(self) -> None:
        if symptom := self.symptom:
            self.symptom = None
            self._repair(symptom)
        with_repair(self._read_logs, self._repair)

    def _read_logs(self) -> None:
        with History(Machine(self.machine.environ, self.folder), repairs=False) as history:
            history.refresh(progress=self._note)

    def _repair(self, symptom: Exception) -> str | None:
        if self._is_trusted():
            return None
        self.repairing = True
        try:
            with self.reading:
                notice = repair_archive(self.machine, symptom)
        finally:
            self.repairing = False
        if notice:
            self.news = notice
        else:
            self.trusted_until = time.monotonic() + TRUST
        return notice

    def _note(self, done: int, total: int) -> None:
        self.share_read = done / total
