"""The quotes that were chosen for a change, kept for the next time that it is asked about.

Indexing deletes an entry when a turn that it was chosen from changes, or an earlier turn arrives; see
ingest/indexes/explanations.py. The rest of what the choice depends on is in the entry's `basis`.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from backtrail.debug import debugging
from backtrail.machine import stamp
from backtrail.query.reasons.sources import DOUBTS_AHEAD, Subject
from backtrail.query.turns import Turns
from backtrail.store.database import write_if_free

MOST_SOURCES = 30_000  # in all entries, which then take about 3 MB

Passage = tuple[int | None, str, str]  # the turn, or None for git's words; the kind of text; the text


class Chosen(NamedTuple):
    reasons: list[Passage]
    request: list[tuple[str, Passage]]  # each part with its role
    afterwards: list[Passage]
    errors: list[str]  # the signatures of those in the request, for later sessions to be searched for


def cached(turns: Turns, subject: Subject, turns_back: int, options: str, choose: Callable[[], Chosen]) -> Chosen:
    """What `choose` returns. It is called only if no entry stands for this subject and these options."""
    db, head = turns.db, subject.head
    asked = f"{subject._replace(focus=list(subject.focus))} {turns_back} {options}".encode()
    digest = zlib.crc32(asked) << 31 ^ zlib.crc32(asked[::-1])
    near = [head, *turns.earlier(head, turns_back + 1), *turns.later(head, DOUBTS_AHEAD)]
    basis = zlib.crc32(f"{_with_sub_agents(db, near)} {near} {_code_stamp()}".encode())
    sql = "SELECT chosen FROM explanation WHERE id = ? AND basis = ?"
    for (text,) in () if debugging() else db.execute(sql, (digest, basis)).fetchall():  # --debug shows the scores
        with suppress(ValueError, TypeError):
            if _is_visible(db, found := Chosen(*json.loads(text))):
                return found
    read = _with_sub_agents(db, [*near, *turns.leading_to(head, turns_back)])
    before, found = _state(db, read), choose()
    entry = digest, basis, turns.outline(head).at or 0, json.dumps(found)
    write_if_free(db, lambda writer: _keep(writer, entry, read, before))
    return found


def _keep(db: sqlite3.Connection, entry: tuple[int, int, int, str], read: list[int], state: list[object]) -> None:
    if _state(db, read) != state:
        return
    if db.execute("SELECT count(*) FROM explanation_source").fetchone()[0] >= MOST_SOURCES:
        db.execute("DELETE FROM explanation")
        db.execute("DELETE FROM explanation_source")
    db.execute("REPLACE INTO explanation VALUES (?, ?, ?, ?)", entry)
    db.executemany("INSERT OR IGNORE INTO explanation_source VALUES (?, ?)", [(turn, entry[0]) for turn in read])


def _with_sub_agents(db: sqlite3.Connection, heads: list[int]) -> list[int]:
    sql = f"SELECT turn FROM place WHERE head IN ({','.join(map(str, heads))}) ORDER BY turn"
    return [turn for (turn,) in db.execute(sql)]


def _is_visible(db: sqlite3.Connection, found: Chosen) -> bool:
    """A hook does not see the published sessions of a clone that is not trusted."""
    passages = [*found.reasons, *(passage for _, passage in found.request), *found.afterwards]
    quoted = {head for head, _, _ in passages if head}
    return quoted <= set(_with_sub_agents(db, list(quoted)))


def _state(db: sqlite3.Connection, read: list[int]) -> list[object]:
    """Differs if one of these turns has been changed or forgotten, or any was added. A body ends in its checksum."""
    sql = f"SELECT id, substr(body, -4) FROM turn WHERE id IN ({','.join(map(str, read))}) ORDER BY id"
    return [*db.execute(sql), *db.execute("SELECT max(id) FROM turn")]


@cache
def _code_stamp() -> str:
    """Another version of the chooser may choose otherwise."""
    folder = os.path.dirname(__file__)
    return str([stamp(os.path.join(folder, name)) for name in sorted(os.listdir(folder)) if name.endswith(".py")])
