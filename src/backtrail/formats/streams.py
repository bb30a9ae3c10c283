"""What logs of typed events have in common: nested fields, speech that arrives in pieces, and results as text."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from backtrail.events import Answer, Event, Result, Thinking
from backtrail.formats.log import Log

Data = dict[str, Any]


def within(value: object, *keys: str) -> Data:
    """The object that the keys lead to; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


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


def failure(call: str | None, output: str, refusal: re.Pattern[str]) -> Result:
    """A call that had no effect. It was refused if `refusal` matches, whose one group is the person's objection."""
    if found := refusal.match(output):
        return Result(call, "rejected", objection=(found[1] or "").strip())
    return Result(call, "failed", output)


def timed_id(at: object, text: str) -> str | None:
    """An id for a prompt that has none, in a format whose forks keep their times."""
    return f"{at}:{zlib.crc32(text.encode(errors='replace'))}" if at else None


def folder_above(log: Log, levels: int) -> str:
    """The name of the folder that lies `levels` above the log's own."""
    return os.path.basename(os.path.normpath(os.path.join(log.folder, *[os.pardir] * levels)))


def session_name(log: Log, usual_name: str) -> str:
    """The name of the log's folder, unless the file was taken out of it and given a name of its own."""
    return folder_above(log, 0) if log.name == usual_name else log.name


def unwatched(log: Log, path: str) -> Data:
    """A JSON file beside the log that is not watched, such as one about all sessions, which changes with each."""
    return Log(log.path).sidecar(path)
