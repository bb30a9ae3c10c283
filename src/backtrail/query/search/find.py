"""Exact words, in any case and any script."""

import sqlite3
from bisect import bisect_left
from typing import NamedTuple

from backtrail.errors import BacktrailError
from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.search.word_index import WordIndex, id_set, listed
from backtrail.query.turns import Citation, Turns
from backtrail.store.folding import ROWS_PER_PLACE, first_row, fold, squeeze, texts_in
from backtrail.store.words import words_of

LONGEST_CLUE = 40
MOST_CLUES = 3
COMMON_FIRST = " etaoinsrlcdhupmfgbwyv0123k456789xjqz"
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
    sql = f"""SELECT head, turn, at, name, number FROM json_each(?)
              CROSS JOIN place ON place.turn = value CROSS JOIN session ON session.id = place.session
              WHERE (? != 'q' OR head = turn) AND {condition} ORDER BY head = turn DESC"""
    matches: dict[int, tuple[int, str, int, str, int]] = {}
    for place, parts in containing(WordIndex(db), needle, "qamtc" if within == "all" else within or "qam").items():
        for head, part, at, session, number in db.execute(sql, (listed(parts), place, *values)):
            matches.setdefault(head, (at or 0, session, number, place, part))
    turns, hits = Turns(db), []
    for head in sorted(matches, key=matches.__getitem__, reverse=True)[:limit]:
        *_, place, part = matches[head]
        snippets = (snippet(text, needle) for text in texts_in(turns.load(part), place))
        hits.append(Match(turns.cite(head), place.upper(), next(filter(None, snippets), "")))
    return Found(phrase, len(matches), len({match[1] for match in matches.values()}), "observed", hits)


def containing(index: WordIndex, needle: str, places: str, turns: set[int] | None = None) -> dict[str, set[int]]:
    """For each place, the turns whose text there holds a folded phrase: of all turns, or of these."""
    if (likely := turns or _likely(index, needle, places)) is None:
        rows, among = f"folded WHERE folded.id BETWEEN ?1 AND ?1 + {ROWS_PER_PLACE - 1} AND", []
    else:
        rows, among = "json_each(?3) CROSS JOIN folded ON folded.id = value + ?1 WHERE", [listed(likely)]
    sql = f"SELECT folded.id - ?1 AS id FROM {rows} {_glance(needle)} AND instr(text, ?2)"
    return {place: id_set(index.db, sql, (first_row(place), needle.encode(), *among)) for place in places}


def _glance(needle: str) -> str:
    """A quick test that every match passes. GLOB leaps to its first letter, so it starts at the phrase's rarest."""
    pieces = (needle[at : at + 6] for at in range(min(len(needle) - 2, LONGEST_CLUE)))
    plain = [piece for piece in pieces if piece.isascii() and piece.replace(" ", "").isalnum()]
    if not plain:
        return "1"
    return f"CAST(text AS TEXT) GLOB '*{max(plain, key=lambda piece: COMMON_FIRST.find(piece[0]))}*'"


def _likely(index: WordIndex, needle: str, places: str) -> set[int] | None:
    """Turns among which every match must be; None if the index cannot tell.

    A phrase may start in the middle of a word, but each later word starts where one in the index does.
    """
    later = dict.fromkeys(word[:LONGEST_CLUE] for word in words_of(f"x{needle}")[1:])
    clues = sorted((word for word in later if len(word.encode()) > 1), key=len, reverse=True)[:MOST_CLUES]
    likely = None
    for clue in clues:
        holding = index.holding([clue], places, prefix=True)
        likely = holding if likely is None else likely & holding
        if len(likely) < 500:  # reading these is quicker than asking again
            break
    return likely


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
