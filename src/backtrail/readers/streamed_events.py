"""What logs of typed events have in common: speech that arrives in pieces, and a session named by its folder."""

import os
from collections.abc import Iterable, Iterator

from backtrail.events import Answer, Event, Thinking
from backtrail.formats.log import Log


def joined(events: Iterable[Event | None]) -> Iterator[Event]:
    """The events, with each run of answers or of thinking made one. None ends a run."""
    run: list[Answer | Thinking] = []
    for event in events:
        if run and type(event) is not type(run[0]):
            yield _whole(run)
            run = []
        if isinstance(event, Answer | Thinking):
            run.append(event)
        elif event:
            yield event
    if run:
        yield _whole(run)


def _whole(run: list[Answer | Thinking]) -> Event:
    return type(run[0])("".join(piece.text for piece in run), run[0].at)


def folder_above(log: Log, levels: int) -> str:
    """The name of the folder that lies `levels` above the log's own."""
    return os.path.basename(os.path.normpath(os.path.join(log.folder, *[os.pardir] * levels)))


def session_name(log: Log, usual_name: str) -> str:
    """The name of the log's folder, unless the file was taken out of it and given a name of its own."""
    return folder_above(log, 0) if log.name == usual_name else log.name
