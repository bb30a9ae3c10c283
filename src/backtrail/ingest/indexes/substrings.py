"""Speech, commands and errors in one case, for `find` to scan and `search` to read.

A scan finds any substring in any script. A trigram index would miss words of one or two characters, which are common
in Chinese, and would take longer to build than all the rest of indexing.
"""

import sqlite3

from backtrail.ingest.indexes import Index
from backtrail.store.bodies import compress
from backtrail.store.case_folding import COMPRESSED, PLACES, first_row, fold, texts_by_place

SCHEMA = "CREATE TABLE folded (id INTEGER PRIMARY KEY, text BLOB NOT NULL)"
FIRST_ROWS = [first_row(place) for place in PLACES]

Rows = list[tuple[int, bytes]]


def derive(places: list[list[str]]) -> Rows:
    # A folded phrase holds no newline, so it cannot match across two messages.
    texts = ("\n".join(map(fold, own)).encode() for own in places)
    return [
        (first, compress(text) if place in COMPRESSED else text)
        for place, first, text in zip(PLACES, FIRST_ROWS, texts, strict=True)
        if text
    ]


def insert(db: sqlite3.Connection, turn: int, rows: Rows) -> None:
    db.executemany("INSERT INTO folded VALUES (?, ?)", [(first + turn, text) for first, text in rows])


def delete(db: sqlite3.Connection, turn: int, rows: Rows) -> None:
    db.executemany("DELETE FROM folded WHERE id = ?", [(first + turn,) for first, _ in rows])


INDEX = Index(SCHEMA, derive, insert, delete, source=texts_by_place, revision=5)
