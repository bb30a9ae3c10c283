"""Turns as a flat run of events."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from backtrail.model import Speech, Turn
from backtrail.render.data import iso, plain


def event_records(turns: Iterable[tuple[str, str, Turn]]) -> Iterator[dict[str, Any]]:
    numbers: Counter[str] = Counter()
    for runner, session, turn in turns:
        where = {"runner": runner, "session": session, "turn": numbers[session]}
        numbers[session] += 1
        yield {"kind": "prompt", **where, "at": turn.at and iso(turn.at), "text": turn.question, "cwd": turn.cwd}
        for step in turn.steps:
            fields = plain(step)
            if isinstance(step, Speech):
                yield {"kind": step.kind, **where, **fields}
                continue
            touches = fields.pop("touches")
            yield {"kind": "tool", **where, **fields}
            yield from ({"kind": "touch", **where, "at": fields["at"], **touch} for touch in touches)
