"""Entry logs of agents that are reached through chat channels, which put an envelope round what a person sends."""

import re
from collections.abc import Iterable, Iterator

from backtrail.events import Event, Prompt
from backtrail.formats.families import session_entries
from backtrail.formats.log import Log

PATTERNS = ("*/sessions/*.jsonl", "*/sessions/*.jsonl.reset.*", "*/sessions/*.jsonl.deleted.*")
SIDE_FILES = (".checkpoint.", ".trajectory.")
ENVELOPE = re.compile(
    r"(?:[^\n]{1,80} \(untrusted[^\n)]*\):\n```json\n.*?\n```\s*)*+(?:\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\] )?",
    re.DOTALL,
)


def read(log: Log) -> Iterator[Event]:
    if not any(mark in log.path.removeprefix(log.folder) for mark in SIDE_FILES):
        yield from unwrapped(session_entries.read(log))


def unwrapped(events: Iterable[Event]) -> Iterator[Event]:
    for event in events:
        if isinstance(event, Prompt):
            event.text = ENVELOPE.sub("", event.text, count=1) or event.text
        yield event
