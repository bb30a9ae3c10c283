"""Sessions and turns made ready for the archive: masked, compressed, and with their index rows derived."""

from hashlib import blake2b
from itertools import dropwhile, islice
from typing import Any, NamedTuple

from backtrail.formats.output_clipping import LEFT_OUT, clip
from backtrail.ingest.indexes import all_indexes, derive_rows
from backtrail.masking.mask import mask_all
from backtrail.masking.turns import without_secrets
from backtrail.model import Speech, Step, Turn
from backtrail.store import bodies

LONGEST_REPORT = 32_000  # characters, also of a review
LONGEST_ARGUMENTS = 1_000


class SessionRecord(NamedTuple):
    name: str  # the agent's own id
    agent: str
    kind: str = "chat"
    title: str | None = None
    cwd: str | None = None
    started: int | None = None
    forked_from: str | None = None
    parent: str | None = None
    machine: str | None = None  # where it was recorded, if not here
    remote: str = ""  # these two are what its log says of the repository in `cwd`; see ingest/checkouts.py
    commit: str = ""


class Sighting(NamedTuple):
    """One appearance of a turn in a session."""

    session: str
    marks: list[int]  # hashes of the turn's identities; two sightings that share one are the same turn
    at: int | None
    clock: int  # the latest time so far in the session, which orders its turns; 0 if it has none
    line: int | None = None
    former: tuple[int, ...] = ()  # the same marks as archive format 1 made them; see ingest/format_1_hashes.py


class TurnRecord(NamedTuple):
    sighting: Sighting
    weight: int  # how many events it holds: a shorter copy never replaces a longer one
    body: bytes
    rows: list[Any]  # for each index, in order
    gist: int
    secrets: frozenset[str] = frozenset()  # the values that were masked in it, which are never stored


def mark(*parts: object) -> int:
    text = "\0".join(map(str, parts)).encode(errors="replace")
    return int.from_bytes(blake2b(text, digest_size=8).digest(), signed=True)


def session_mark(agent: str, name: str) -> int:
    return mark("session", agent, name)


def title_mark(agent: str, name: str) -> int:
    """Forgotten with any of a session's turns, since a title is made from them."""
    return mark("title", agent, name)


def content_hash(turn: Turn) -> int:
    """Knows a turn by its stored text alone, for when its marks are lost or a copy has others."""
    # Format 1 had none of these before a turn's first step, and what was forgotten then must stay forgotten.
    steps = dropwhile(lambda step: isinstance(step, Speech) and step.kind in ("summary", "task", "plan"), turn.steps)
    opening = [each.text if isinstance(each, Speech) else each.name for each in islice(steps, 1 if turn.at else None)]
    return mark("gist", turn.at, turn.cwd, turn.question, *opening)


def masked_session(session: SessionRecord) -> SessionRecord:
    # Ids are only made storable: two that looked like secrets would otherwise become one.
    ids = {key: storable(value) for key in ("name", "forked_from", "parent") if (value := getattr(session, key))}
    title, cwd = mask_all([session.title or "", session.cwd or ""])
    return session._replace(title=title or None, cwd=cwd or None)._replace(**ids)  # type: ignore[arg-type]


def storable(name: str) -> str:
    return name.replace("\0", "").encode(errors="replace").decode()


def turn_record(sighting: Sighting, weight: int, turn: Turn, *, clipped: bool = False) -> TurnRecord:
    """Masks and clips a turn. Nothing of one is stored except through here."""
    turn, secrets = without_secrets(turn)
    if not clipped:  # only now, or a cut could leave half a secret
        turn = turn._replace(steps=list(map(_clipped, turn.steps)))
    return indexed_record(sighting, weight, turn)._replace(secrets=frozenset(secrets))


def indexed_record(sighting: Sighting, weight: int, turn: Turn) -> TurnRecord:
    """For a turn that has been masked."""
    rows = derive_rows(turn, all_indexes().values())
    return TurnRecord(sighting, weight, bodies.pack(turn), rows, content_hash(turn))


def _clipped(step: Step) -> Step:
    if isinstance(step, Speech):
        long = step.kind in ("report", "review") and len(step.text) > LONGEST_REPORT
        return step._replace(text=_beginning(step.text, LONGEST_REPORT)) if long else step
    if len(step.arguments) > LONGEST_ARGUMENTS:
        step = step._replace(arguments=_beginning(step.arguments, LONGEST_ARGUMENTS))
    if not step.output or (kept := clip(step.output, failed=step.outcome != "ok")) is step.output:
        return step
    return step._replace(output=kept, output_dropped=step.output_dropped or LEFT_OUT in kept)


def _beginning(text: str, length: int) -> str:
    return f"{text[:length]}\n[… {len(text) - length:,} {LEFT_OUT}"
