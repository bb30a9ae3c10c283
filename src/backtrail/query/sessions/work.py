"""What was said and done in some turns, for each way of summing them up."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from backtrail.model import CHANGES, TOOK_EFFECT, Turn
from backtrail.query.turns import Turns

GIST = 300
IN_CONVERSATION = "place.session NOT IN (SELECT id FROM session WHERE kind IN ('memory', 'note'))"


class Quote(NamedTuple):
    text: str
    reference: str


class Committed(NamedTuple):
    hash: str | None  # as it was printed; a rebase may have changed it since
    subject: str


def changed_files(turns: Iterable[Turn]) -> list[str]:
    """The most often changed first. Scratch files outside the working folder come last."""
    changes = Counter(
        (touch.path, not touch.path.startswith(turn.cwd))
        for turn in turns
        for tool in turn.tools()
        for touch in tool.touches
        if touch.op in CHANGES and touch.outcome in TOOK_EFFECT
    )
    return list(dict.fromkeys(path for path, _ in sorted(changes, key=lambda pair: (pair[1], -changes[pair]))))


def commits_in(db: sqlite3.Connection, heads: list[int]) -> list[Committed]:
    """In order. An amended commit counts once, under its last hash."""
    sql = f"""SELECT subject, value FROM place CROSS JOIN clue USING (turn)
              WHERE head IN ({",".join(map(str, heads))}) AND kind = 'made' ORDER BY clue.at"""
    return [Committed(name or None, subject) for subject, name in dict(db.execute(sql).fetchall()).items()]


def gist(text: str, most: int = GIST) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def quote(turns: Turns, head: int, text: str, most: int = GIST) -> Quote:
    sql = "SELECT name, agent, number FROM place JOIN session ON session.id = place.session WHERE turn = ?"
    name, agent, number = turns.db.execute(sql, (head,)).fetchone()
    return Quote(gist(text.strip(), most), f"{turns.prefix(name, agent)}#{number}")


def last_words(turns: Turns, heads: list[int], most: int = GIST) -> Quote | None:
    """The agent's last message in these turns."""
    said = (quote(turns, head, text, most) for head in reversed(heads) if (text := turns.load(head).conclusion))
    return next(said, None)
