"""The one thread that reads the archive, so that the server's loop never waits for it."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from backtrail.lifecycle.refresher import Refresher
from backtrail.lsp.document import Document
from backtrail.machine import Machine
from backtrail.query.identity.targets import locate
from backtrail.query.lines.line_reasons import View, history_stamp
from backtrail.query.turns import Turns

# In seconds. A view is kept for the next question, but not for long: it delays `forget`, and misses new turns.
LINGER = 0.05
LONGEST_VIEW = 2.0

Answer = TypeVar("Answer")


class Job(NamedTuple):
    document: Document
    question: Callable[[View], Any]
    result: Future[Any]


class Worker:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.refresher = machine, Refresher(machine)
        self.jobs: SimpleQueue[Job] = SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    async def ask(self, document: Document, question: Callable[[View], Answer]) -> Answer:
        """A question that is cancelled before its turn is skipped."""
        result: Future[Answer] = Future()
        self.jobs.put(Job(document, question, result))
        return await asyncio.wrap_future(result)

    def _serve(self) -> None:
        job = None
        while True:
            job = self._answer_in_one_view(job or self._take(None))

    def _take(self, timeout: float | None) -> Job:
        while not (job := self.jobs.get(timeout=timeout)).result.set_running_or_notify_cancel():
            pass
        return job

    def _answer_in_one_view(self, job: Job) -> Job | None:
        """Answer this job, and those about its document that follow. Returns the first that needs another view."""
        document = job.document
        try:
            with self.refresher.current(document.folder) as (db, caveat):
                machine = Machine(self.machine.environ, document.folder)
                view = View(Turns(db), machine, locate(db, machine, document.path))
                document.note_history(history_stamp(db, view.target), caveat)
                ends = time.monotonic() + LONGEST_VIEW
                while job.document is document and time.monotonic() < ends:
                    job.result.set_result(job.question(view))
                    try:
                        job = self._take(LINGER)
                    except Empty:
                        return None
        except Exception as error:  # noqa: BLE001 - handed to the one who waits
            if not job.result.done():
                job.result.set_exception(error)
            return None
        return job
