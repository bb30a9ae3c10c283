"""Reading logs on every core.

Workers are plain child processes on pipes, started the same way on every system. Unlike those of `multiprocessing`
they end when their parent is killed, and they do not import the main module of a program that uses this library.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from backtrail.errors import BacktrailError
from backtrail.ingest.reading import Job, Reading, read_all

MOST_WORKERS = 8  # beyond this the one writer cannot keep up


def read_in_parallel(batches: list[list[Job]]) -> Iterator[list[Reading]]:
    """Each batch's readings, in order, with only a few held in memory at a time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, MOST_WORKERS)
    workers: dict[int, subprocess.Popen[bytes]] = {}

    def delegate(batch: list[Job]) -> list[Reading]:
        if (thread := threading.get_ident()) not in workers:
            # -P keeps the working folder, which is someone's project, off the module path.
            call = [
                sys.executable,
                "-P",
                "-c",
                f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as w; w.serve()",
            ]
            workers[thread] = subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return _exchange(workers[thread], batch)

    waiting: deque[Future[list[Reading]]] = deque()
    threads = ThreadPoolExecutor(count)
    try:
        for batch in batches:
            waiting.append(threads.submit(delegate, batch))
            if len(waiting) > 2 * count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(workers.values()):
            with worker:
                worker.kill()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interruption
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    gc.set_threshold(100_000)
    try:
        while True:
            pickle.dump(read_all(pickle.load(requests)), replies, pickle.HIGHEST_PROTOCOL)  # noqa: S301 - from the parent
            replies.flush()
    except (EOFError, BrokenPipeError):
        os._exit(0)


def _exchange(worker: "subprocess.Popen[bytes]", batch: list[Job]) -> list[Reading]:
    assert worker.stdin and worker.stdout  # noqa: S101, PT018 - both are pipes
    try:
        pickle.dump(batch, worker.stdin)
        worker.stdin.flush()
        readings: list[Reading] = pickle.load(worker.stdout)  # noqa: S301 - from our own child
    except (EOFError, OSError, pickle.UnpicklingError):
        raise BacktrailError(
            f"a reader process ended early near {batch[0].path}; run `backtrail index` again"
        ) from None
    return readings
