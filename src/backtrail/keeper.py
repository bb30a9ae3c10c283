"""Keeps the archive current for a long-running server, without making any answer wait long for it."""

import sqlite3
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from queue import SimpleQueue

from backtrail.errors import BacktrailError
from backtrail.history import History
from backtrail.machine import Machine
from backtrail.store.database import connect, is_prepared

PATIENCE = 1.0  # seconds that an answer waits for a refresh


class Keeper:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.requests: SimpleQueue[Future[None]] = SimpleQueue()
        self.share_read: float | None = None  # during a long refresh
        # A daemon, so that the server ends with its client; indexing is safe to cut short.
        threading.Thread(target=self._serve, daemon=True).start()
        self.requests.put(Future())

    @contextmanager
    def current(self) -> Iterator[tuple[sqlite3.Connection, str | None]]:
        """One unchanging view of the archive, and a caveat if it is not up to date."""
        caveat = self._refresh()
        with closing(connect(self.machine.store)) as db:
            db.execute("BEGIN")
            if not is_prepared(db):
                raise BacktrailError(caveat or "the index is being rebuilt; ask again in a moment")
            yield db, caveat

    def _refresh(self) -> str | None:
        request: Future[None] = Future()
        self.requests.put(request)
        try:
            request.result(PATIENCE if self.share_read is None else 0)
        except TimeoutError:
            done = f" ({self.share_read:.0%} read)" if self.share_read else ""
            return f"This answer is partial: logs are still being indexed{done}. Ask again shortly."
        except (BacktrailError, OSError, sqlite3.Error) as error:
            return f"This answer may be out of date, because indexing failed: {error}"
        return None

    def _serve(self) -> None:
        while True:
            waiting = [self.requests.get()]
            while not self.requests.empty():
                waiting.append(self.requests.get())
            try:
                with History(self.machine) as history:
                    history.refresh(progress=self._note)
            except Exception as error:  # noqa: BLE001 - handed to those who wait
                for request in waiting:
                    request.set_exception(error)
            else:
                for request in waiting:
                    request.set_result(None)
            self.share_read = None

    def _note(self, done: int, total: int) -> None:
        self.share_read = done / total
