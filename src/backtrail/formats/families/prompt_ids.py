"""Ids for prompts that have none which every copy of their session keeps."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator

from backtrail.events import Event, Prompt

DISTINCTIVE = 40  # characters; shorter prompts, such as "go on", are often repeated


def known_by_wording(session: str, events: Iterable[Event]) -> Iterator[Event]:
    """Name each prompt without an id by its words, so that copies agree even if one has lost its early turns."""
    seen: Counter[str] = Counter()
    previous = ""
    for event in events:
        if type(event) is Prompt:
            words = " ".join(event.text.split())
            name = words if len(words) >= DISTINCTIVE else f"{previous}\0{words}"
            seen[name] += 1
            previous, event.id = words, event.id or f"{session}\0{seen[name]}\0{name}"
        yield event


def timed_id(at: object, text: str) -> str | None:
    """An id for a prompt that has none, in a format whose forks keep their times."""
    return f"{at}:{zlib.crc32(text.encode(errors='replace'))}" if at else None
