"""Ids for prompts that have none which every copy of their session keeps."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from typing import Any

from backtrail.events import Alias, Event, Prompt, Session
from backtrail.formats.log import Log
from backtrail.masking.mask import mask
from backtrail.masking.repeats import without_candidates
from backtrail.masking.rule import FIRST_RELEASED

DISTINCTIVE = 40  # characters; shorter prompts, such as "go on", are often repeated


class WordedId(str):
    """An id made from a prompt's words without its secrets. `former` is the id that archive format 1 knew it by."""

    __slots__ = ("former",)
    former: str


def _worded(current: str, former: str) -> WordedId:
    worded = WordedId(current)
    worded.former = former
    return worded


class PromptNames:
    """Names a session's prompts by their words, so that copies agree even if one has lost its early turns."""

    def __init__(self, state: Any = None) -> None:
        self.previous: str = state[0] if state else ""
        self.seen: dict[str, int] = dict(state[1]) if state else {}

    def state(self) -> Any:
        """For a checkpoint. It holds no text."""
        return [self.previous, dict(self.seen)]

    def of(self, text: str) -> str:
        words = " ".join(text.split())
        digest = blake2b(words.encode(errors="replace"), digest_size=6).hexdigest()
        name = digest if len(words) >= DISTINCTIVE else self.previous + digest
        self.previous, self.seen[name] = digest, self.seen.get(name, 0) + 1
        return f"{name}/{self.seen[name]}"


def known_by_wording(session: str, events: Iterable[Event], growing: Log | None = None) -> Iterator[Event]:
    """Name each prompt that has no id. `growing` is a log that can be read again from any prompt's line."""
    names = PromptNames(growing.state if growing else None)
    former_names = None if names.seen else PromptNames()  # never in a checkpoint, so only for a reading from the top
    for event in events:
        if type(event) is Prompt:
            if growing:
                growing.checkpoint(names.state())
            name = names.of(without_candidates(mask(event.text)))
            former = former_names.of(event.text) if former_names else name
            event.id = event.id or _worded(f"{session}/{name}", f"{session}/{former}")
        yield event


def aliased_by_count(events: Iterable[Event], shared_id: Callable[[str], str | None]) -> Iterator[Event]:
    """For two whole copies of a session that share neither ids nor times. `shared_id` gives both one name."""
    session, said = None, dict[str, int]()
    for event in events:
        yield event
        if type(event) is Session:
            session, said = shared_id(event.id), {}
        elif type(event) is Prompt and session:
            said[event.text] = said.get(event.text, 0) + 1
            yield Alias(f"{session}:{said[event.text]}")


def timed_id(at: object, text: str) -> str | None:
    """An id for a prompt that has none, in a format whose forks keep their times."""
    wordings = (without_candidates(mask(text)), mask(text, FIRST_RELEASED))
    return _worded(*(f"{at}:{zlib.crc32(each.encode())}" for each in wordings)) if at else None
