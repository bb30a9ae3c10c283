"""Sharing out logs to be read."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from backtrail.formats.log import MEGABYTE
from backtrail.ingest.logs.reading import Job, Reading, read, read_all

BATCH = 8 * MEGABYTE
WORTH_PARALLEL = 32 * MEGABYTE
LEAST_COST = 16 * 1024  # opening a small log takes as long as reading this much

Task = TypeVar("Task")


def read_to_the_end(jobs: list[Job]) -> Iterator[list[Reading]]:
    """The readings, a batch at a time. A long log comes in several, each going on from the one before."""
    while jobs:
        unfinished = []
        for readings in _read(jobs):
            unfinished += [reading.rest() for reading in readings if reading.more and not reading.interim]
            yield readings
            # Another process cannot hand over a reading that is under way, so it is done here.
            for job in [reading.job for reading in readings if reading.interim]:
                for reading in read(job):
                    unfinished += [reading.rest()] if reading.more and not reading.interim else []
                    yield [reading]
        jobs = unfinished


def cost(job: Job) -> int:
    return LEAST_COST if job.bookmark or job.memo else max(job.size, LEAST_COST)


def in_batches(tasks: list[Task], cost_of: Callable[[Task], int]) -> list[list[Task]]:
    batches: list[list[Task]] = []
    room = 0
    for task in tasks:
        if room <= 0:
            batches.append([])
            room = BATCH
        batches[-1].append(task)
        room -= cost_of(task)
    return batches


def _read(jobs: list[Job]) -> Iterator[list[Reading]]:
    batches = in_batches(jobs, cost)
    if len(batches) == 1 or sum(map(cost, jobs)) < WORTH_PARALLEL:
        return map(read_all, batches)
    from backtrail.ingest.workers import in_parallel

    return in_parallel(read_all, batches, lambda batch: batch[0].path)
