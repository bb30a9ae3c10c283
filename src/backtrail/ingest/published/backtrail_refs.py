"""The stories that colleagues pushed with `sync publish`, in the copies of their refs that `sync fetch` keeps."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from backtrail.formats.publishing_format import (
    AUTHORS,
    COPIES,
    LARGEST,
    BadStoryError,
    Change,
    Entry,
    Quote,
    Story,
    decode,
    session_in,
)
from backtrail.git.command import Git
from backtrail.git.objects import Objects, refs, sizes
from backtrail.ingest.published.sources import Publication, PublishedSession, PublishedTurn
from backtrail.ingest.records import SessionRecord
from backtrail.model import Speech, Step, Tool, Touch, Turn

MOST_SESSIONS = 20_000  # of one author
STAND_IN = "[left out of the published history]"


class StoryFile(NamedTuple):
    ref: str
    name: str
    blob: str
    size: int


def publications(git: Git) -> Iterator[Publication]:
    """Of two copies of a session, as from two remotes, the larger is read."""
    for file in sorted(story_files(git), key=lambda file: -file.size):
        if file.size <= LARGEST:
            yield Publication(session_in(file.name), file.blob, file.size, partial(_read, git, file))


def story_files(git: Git, copies: str = f"{COPIES}**/") -> list[StoryFile]:
    objects = Objects(git)
    found = [
        (ref.name, name, blob)
        for ref in refs(git, f"{copies}authors/*", AUTHORS)
        for name, blob in islice(objects.files(ref.commit, 0), MOST_SESSIONS)
        if session_in(name)
    ]
    held = sizes(git, (blob for _, _, blob in found))
    return [StoryFile(ref, name, blob, held[blob]) for ref, name, blob in found if blob in held]


def story_in(objects: Objects, file: StoryFile) -> Story:
    if file.size > LARGEST:
        raise BadStoryError(f"is larger than {LARGEST >> 20} MB")
    if (story := decode(objects.blob(file.blob) or b"", Story)).file_name != file.name:
        raise BadStoryError("is not named for the session that it holds")
    return story


def _read(git: Git, file: StoryFile) -> list[PublishedSession]:
    story = story_in(Objects(git), file)
    entries = sorted(story.entries, key=attrgetter("turn", "step"))
    told = {number: _turn(list(own)) for number, own in groupby(entries, attrgetter("turn"))}
    # Stand-ins keep the turns' numbers, so that a reference means the same to author and colleague.
    turns = [told.get(number) or Turn(STAND_IN, []) for number in range(max(told, default=-1) + 1)]
    title = next((turn.question for turn in turns if turn.question != STAND_IN), None)
    record = SessionRecord(story.session, story.agent, title=title)
    return [PublishedSession(record, story.author, list(map(PublishedTurn, turns)))]


def _turn(entries: list[Entry]) -> Turn:
    prompt = [each for each in entries if isinstance(each, Quote) and each.kind == "prompt"]
    steps = [step for _, own in groupby(entries, attrgetter("step")) for step in _steps(list(own))]
    plan_from = next((each.plan_from for each in prompt), "")
    return Turn(_joined(prompt) or STAND_IN, steps, entries[0].at, plan_from=plan_from)


def _steps(entries: list[Entry]) -> Iterator[Step]:
    if changes := [each for each in entries if isinstance(each, Change)]:
        touches = (
            Touch(op, path, "\n".join(filter(None, (each.hunk for each in own))), source)
            for (op, path, source), own in groupby(changes, attrgetter("op", "path", "source"))
        )
        yield Tool(changes[0].op, "ok", tuple(touches), at=changes[0].at)
    if quotes := [each for each in entries if isinstance(each, Quote)]:
        first, text = quotes[0], _joined(quotes)
        if first.kind == "objection":
            refused = (Touch("edit", first.path, outcome="rejected"),) if first.path else ()
            yield Tool("edit", "rejected", refused, objection=text, at=first.at)
        elif first.kind == "plan":  # its title goes first, as a line of its own
            yield Speech(
                "plan", _joined(sorted(quotes, key=lambda each: not each.text.startswith("# "))) + "\n", first.at
            )
        elif first.kind != "prompt":
            yield Speech(first.kind, text, first.at, question=first.question)


def _joined(quotes: Iterable[Quote]) -> str:
    """A rule keeps two passages from being quoted as one."""
    return "\n\n---\n\n".join(each.text for each in quotes)
