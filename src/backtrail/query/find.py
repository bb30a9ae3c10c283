"""Exact words, in any case and any script."""

import sqlite3
from bisect import bisect_left
from typing import NamedTuple

from backtrail.errors import BacktrailError
from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.turns import Citation, Turns
from backtrail.store.folding import PLACES, ROWS_PER_PLACE, first_row, fold, squeeze

USUAL_PLACES = "qam"
MARGIN = 70


class Match(NamedTuple):
    citation: Citation
    where: str
    snippet: str


class Found(NamedTuple):
    phrase: str
    turns: int
    sessions: int
    evidence: str
    hits: list[Match]  # one a turn, newest first


def find(
    db: sqlite3.Connection, phrase: str, *, within: str | None = None, limit: int = 10, filters: Filters = EVERYTHING
) -> Found:
    needle = fold(phrase)
    if not needle:
        raise BacktrailError("the phrase is empty; give the words to find")
    condition, values = filters.sql()
    # A sub-agent's task is not a person's question.
    sql = f"""SELECT head, turn, at, name, number FROM folded
              CROSS JOIN place ON place.turn = folded.id - ?1 CROSS JOIN session ON session.id = place.session
              WHERE folded.id BETWEEN ?1 AND ?1 + {ROWS_PER_PLACE - 1} AND instr(text, ?2)
                    AND (?3 != 'q' OR head = turn) AND {condition} ORDER BY head = turn DESC"""
    matches: dict[int, tuple[int, str, int, str, int]] = {}
    for place in PLACES if within == "all" else within or USUAL_PLACES:
        for head, part, at, session, number in db.execute(sql, (first_row(place), needle.encode(), place, *values)):
            matches.setdefault(head, (at or 0, session, number, place, part))
    turns, hits = Turns(db), []
    for head in sorted(matches, key=matches.__getitem__, reverse=True)[:limit]:
        *_, place, part = matches[head]
        snippets = (snippet(text, needle) for text in turns.load(part).texts(PLACES[place]))
        hits.append(Match(turns.cite(head), place.upper(), next(filter(None, snippets), "")))
    return Found(phrase, len(matches), len({match[1] for match in matches.values()}), "observed", hits)


def snippet(text: str, needle: str) -> str:
    """The words around the first occurrence of a folded phrase; empty if there is none."""
    text = squeeze(text)
    folded = text.casefold()
    if (start := folded.find(needle)) < 0:
        return ""
    if len(folded) != len(text):  # folding lengthens a few letters, such as ß
        start = bisect_left(range(len(text)), start, key=lambda end: len(text[:end].casefold()))
    first, last = max(0, start - MARGIN), start + len(needle) + MARGIN
    return f"{'…' * (first > 0)}{text[first:last].strip()}{'…' * (last < len(text))}"
